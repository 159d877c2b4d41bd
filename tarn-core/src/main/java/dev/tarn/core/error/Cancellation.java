package dev.tarn.core.error;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Lets code far below a statement see that it was cancelled. Interrupting the thread would not do:
 * that closes the file channels that it is using, which other statements share.
 */
public final class Cancellation {
  private static final ThreadLocal<BooleanSupplier> CURRENT =
      ThreadLocal.withInitial(() -> () -> false);

  private Cancellation() {}

  /** Runs work on this thread, in which {@link #check} asks {@code isCancelled}. */
  public static <T> T watch(BooleanSupplier isCancelled, Supplier<T> work) {
    BooleanSupplier outer = CURRENT.get();
    CURRENT.set(isCancelled);
    try {
      return work.get();
    } finally {
      CURRENT.set(outer);
    }
  }

  /** Fails if this thread's statement was cancelled. Call it only where nothing is half done. */
  public static void check() {
    if (CURRENT.get().getAsBoolean()) {
      throw new TarnException(ErrorCode.CANCELLED, "The statement was cancelled");
    }
  }
}
