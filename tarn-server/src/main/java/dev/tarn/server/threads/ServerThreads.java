package dev.tarn.server.threads;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** The server's threads. None is interrupted, which would close the files it writes. */
public final class ServerThreads {
  /** DuckDB parses and binds on the caller's stack, and overflowing it would end the process. */
  private static final long STACK_BYTES = 16 << 20;

  private ServerThreads() {}

  public static ThreadFactory named(String name) {
    return work -> {
      Thread thread = new Thread(null, work, name, STACK_BYTES);
      thread.setDaemon(true);
      return thread;
    };
  }

  /** Returns whether the work that had started has ended. */
  @CanIgnoreReturnValue
  public static boolean finish(ExecutorService threads, Duration patience) {
    threads.shutdown();
    try {
      return threads.awaitTermination(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
