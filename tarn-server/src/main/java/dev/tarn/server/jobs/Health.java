package dev.tarn.server.jobs;

import dev.tarn.core.error.TarnException;
import java.time.Duration;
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

  /** Why the last attempt failed, if it did. */
  synchronized @Nullable String problem() {
    return problem;
  }

  synchronized long failures() {
    return failures;
  }
}
