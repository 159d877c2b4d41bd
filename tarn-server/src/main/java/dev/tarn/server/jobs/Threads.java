package dev.tarn.server.jobs;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** The threads of background jobs. None is interrupted, which would close the files it writes. */
final class Threads {
  private Threads() {}

  static ThreadFactory named(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  /** Runs work again and again, whatever it throws. */
  @SuppressWarnings("FutureReturnValueIgnored") // Failures go to the health.
  static ScheduledExecutorService every(Duration pause, String name, Health health, Runnable work) {
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(named(name));
    Runnable guarded =
        () -> {
          try {
            work.run();
            health.succeed();
          } catch (RuntimeException | Error e) {
            health.fail(e);
          }
        };
    timer.scheduleWithFixedDelay(guarded, 0, pause.toMillis(), TimeUnit.MILLISECONDS);
    return timer;
  }

  /** Returns whether the work that had started has ended. */
  @CanIgnoreReturnValue
  static boolean finish(ExecutorService threads, Duration patience) {
    threads.shutdown();
    try {
      return threads.awaitTermination(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
