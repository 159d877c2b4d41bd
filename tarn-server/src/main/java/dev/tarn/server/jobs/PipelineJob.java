package dev.tarn.server.jobs;

import dev.tarn.core.store.Store;
import dev.tarn.ingest.Ingestion;
import dev.tarn.ingest.Status;
import dev.tarn.ingest.Surroundings;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.server.jobs.PipelineStatus.Sample;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps one pipeline running: after a failure it waits a little, and goes on from its position. */
final class PipelineJob implements Runnable {
  private static final int KEPT_SAMPLES = 600;
  private static final Duration STEADY_AFTER = Duration.ofSeconds(2);

  private final PipelineSpec spec;
  private final Store store;
  private final Surroundings surroundings;
  private final Consumer<String> notices;
  private final Health health;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final Deque<Sample> samples = new ArrayDeque<>();
  private @Nullable Ingestion run;
  private long runStartNanos;
  private long earlierChanges;
  private long earlierErrors;
  private long sampledChanges;
  private long sampledNanos = System.nanoTime();

  PipelineJob(PipelineSpec spec, Store store, Surroundings surroundings, Consumer<String> notices) {
    this.spec = spec;
    this.store = store;
    this.surroundings = surroundings;
    this.notices = notice -> notices.accept("Pipeline " + spec.name() + ": " + notice);
    this.health = new Health("Pipeline " + spec.name());
  }

  PipelineSpec spec() {
    return spec;
  }

  @Override
  public void run() {
    spec.pipeline().notices().forEach(notices);
    Duration pause;
    do {
      pause = Duration.ofSeconds(1);
      try {
        Ingestion started = start();
        if (started != null) {
          started.apply(spec.pipeline().sources(), surroundings);
        }
      } catch (RuntimeException | Error e) {
        pause = health.fail(e);
      } finally {
        retire();
      }
    } while (!awaitStop(pause));
  }

  /** Asks the run to commit what it has read, and end. */
  synchronized void stop() {
    stopped.countDown();
    if (run != null) {
      run.stop();
    }
  }

  synchronized void sample() {
    long now = System.nanoTime();
    Status current = run == null ? null : run.status();
    long changes = earlierChanges + (current == null ? 0 : current.changes());
    double rate =
        (double) (changes - sampledChanges) * 1e9 / (double) Math.max(now - sampledNanos, 1);
    samples.add(new Sample(System.currentTimeMillis(), rate, lag(current)));
    if (samples.size() > KEPT_SAMPLES) {
      samples.remove();
    }
    sampledChanges = changes;
    sampledNanos = now;
    // A run that only waits for a lock or a server has not recovered yet.
    if (current != null
        && now - runStartNanos > STEADY_AFTER.toNanos()
        && (current.changes() > 0 || current.lag().filter(Duration::isZero).isPresent())) {
      health.succeed();
    }
  }

  synchronized PipelineStatus status() {
    Status current = run == null ? null : run.status();
    return new PipelineStatus(
        spec.name(),
        spec.publicSources(),
        spec.pipeline().options().all(Option.TABLE).stream().findFirst().orElse(null),
        health.problem(),
        earlierChanges + (current == null ? 0 : current.changes()),
        earlierErrors + (current == null ? 0 : current.errors()),
        health.failures(),
        lag(current),
        List.copyOf(samples));
  }

  private synchronized @Nullable Ingestion start() {
    if (stopped.getCount() > 0) {
      OptionValues fixed = new OptionValues().set(Option.FOLLOW, "true");
      if (earlierChanges > 0) {
        // The first run has started afresh. Doing so again would apply its records twice.
        fixed.set(Option.FROM_START, "false").set(Option.SNAPSHOT);
      }
      run = new Ingestion(store, spec.pipeline().options().overriddenBy(fixed), notices);
      runStartNanos = System.nanoTime();
    }
    return run;
  }

  private synchronized void retire() {
    if (run != null) {
      Status last = run.status();
      earlierChanges += last.changes();
      earlierErrors += last.errors();
      run = null;
    }
  }

  private boolean awaitStop(Duration time) {
    try {
      return stopped.await(time.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
  }

  private static @Nullable Double lag(@Nullable Status status) {
    return status == null ? null : status.lag().map(lag -> lag.toMillis() / 1000.0).orElse(null);
  }
}
