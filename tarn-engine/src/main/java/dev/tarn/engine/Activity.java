package dev.tarn.engine;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.query.QueryRunner;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a session is working on now, and so what a cancel or the time limit stops. */
final class Activity {
  private volatile @Nullable QueryRunner runner;
  private volatile boolean stopped;
  private Duration timeout = Duration.ZERO;
  private long startNanos;
  private boolean timedOut;

  synchronized void begin(QueryRunner runner, Duration timeout) {
    this.runner = runner;
    this.timeout = timeout;
    this.startNanos = System.nanoTime();
    this.stopped = false;
    this.timedOut = false;
  }

  @SuppressWarnings("ReferenceEquality")
  boolean isOn(QueryRunner other) {
    return runner == other;
  }

  synchronized void end(QueryRunner ended) {
    if (isOn(ended)) {
      runner = null;
    }
  }

  boolean isStopped() {
    return stopped;
  }

  synchronized void cancel() {
    QueryRunner running = runner;
    if (running != null) {
      stopped = true;
      running.cancel();
    }
  }

  /** Enforces the time limit, and repeats a cancel that DuckDB may have missed between queries. */
  synchronized void watch() {
    if (runner != null && !stopped && !timeout.isZero()) {
      timedOut = Duration.ofNanos(System.nanoTime() - startNanos).compareTo(timeout) > 0;
    }
    if (stopped || timedOut) {
      cancel();
    }
  }

  /** Says so if it was the time limit that cancelled a statement. */
  synchronized TarnException explain(TarnException failure) {
    if (!timedOut || failure.code() != ErrorCode.CANCELLED) {
      return failure;
    }
    return new TarnException(
        ErrorCode.QUERY_TIMEOUT,
        failure,
        "The statement was stopped at its time limit of %,d ms: narrow it, or raise"
            + " statement_timeout, up to the server's server.query-timeout",
        timeout.toMillis());
  }
}
