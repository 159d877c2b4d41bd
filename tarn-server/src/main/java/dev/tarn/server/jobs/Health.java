package dev.tarn.server.jobs;

import dev.tarn.core.error.TarnException;
import dev.tarn.server.threads.ServerThreads;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How one background job's attempts have gone. Safe for many threads. */
final class Health {
  private static final Logger LOG = LoggerFactory.getLogger(Health.class);
  private static final Duration FIRST_DELAY = Duration.ofSeconds(1);
  private static final Duration LONGEST_DELAY = Duration.ofSeconds(30);

  private final String job;
  private @Nullable String problem;
  private int failuresInARow;
  private long failures;

  Health(String job) {
    this.job = job;
  }

  synchronized void succeed() {
    problem = null;
    failuresInARow = 0;
  }

  /** Returns how long to wait before the next attempt. A repeated failure is logged once. */
  synchronized Duration fail(Throwable cause) {
    TarnException error = TarnException.from(cause);
    String text = "[" + error.code() + "] " + error.getMessage();
    if (!text.equals(problem)) {
      LOG.warn("{} failed, and will be tried again", job, cause);
    }
    problem = text;
    failures++;
    Duration delay = FIRST_DELAY.multipliedBy(1L << Math.min(failuresInARow++, 5));
    return delay.compareTo(LONGEST_DELAY) < 0 ? delay : LONGEST_DELAY;
  }

  /** Runs the job again and again on a thread of its own, whatever it throws. */
  @SuppressWarnings("FutureReturnValueIgnored") // Failures are noted here.
  ScheduledExecutorService repeat(Duration pause, String thread, Runnable work) {
    ScheduledExecutorService timer =
        Executors.newSingleThreadScheduledExecutor(ServerThreads.named(thread));
    Runnable guarded =
        () -> {
          try {
            work.run();
            succeed();
          } catch (RuntimeException | Error e) {
            fail(e);
          }
        };
    timer.scheduleWithFixedDelay(guarded, 0, pause.toMillis(), TimeUnit.MILLISECONDS);
    return timer;
  }

  /** Why the last attempt failed, if it did. */
  synchronized @Nullable String problem() {
    return problem;
  }

  synchronized long failures() {
    return failures;
  }
}
