package dev.tarn.lake.io;

import dev.tarn.core.task.Daemons;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Runs the independent parts of a write, such as its files, side by side. */
public final class Workers {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final ExecutorService POOL =
      Executors.newCachedThreadPool(Daemons.named("tarn-worker"));

  private Workers() {}

  /** Returns once no task is running, also when one has failed. */
  public static <T> void forEach(List<T> items, Consumer<T> task) {
    AtomicInteger next = new AtomicInteger();
    Runnable drain =
        () -> {
          for (int i = next.getAndIncrement(); i < items.size(); i = next.getAndIncrement()) {
            task.accept(items.get(i));
          }
        };
    CompletableFuture<?>[] shares = new CompletableFuture<?>[Math.min(items.size(), CORES)];
    for (int i = 0; i < shares.length; i++) {
      shares[i] = CompletableFuture.runAsync(drain, i == shares.length - 1 ? Runnable::run : POOL);
    }
    try {
      CompletableFuture.allOf(shares).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
