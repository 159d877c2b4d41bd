package dev.tarn.ingest.destination;

import dev.tarn.ingest.source.Segment;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a run has committed, how fast, and how far behind its source. Safe for many threads. */
public final class Tally {
  private static final Duration RATE_WINDOW = Duration.ofSeconds(10);

  private final InstantSource clock;
  private final Instant startedAt;
  private final Deque<Committed> recent = new ArrayDeque<>();
  private long changes;
  private long errors;
  private long discarded;
  private @Nullable Instant oldestPending;
  private @Nullable Duration settledLag;

  private record Committed(Instant at, long changes) {}

  Tally(InstantSource clock) {
    this.clock = clock;
    this.startedAt = clock.instant();
  }

  public synchronized long changes() {
    return changes;
  }

  public synchronized long errors() {
    return errors;
  }

  public synchronized long discarded() {
    return discarded;
  }

  public synchronized double changesPerSecond() {
    Instant now = clock.instant();
    forgetBefore(now.minus(RATE_WINDOW));
    long millis = Math.min(age(startedAt).toMillis(), RATE_WINDOW.toMillis());
    long count = recent.stream().mapToLong(Committed::changes).sum();
    return (double) count * 1000 / (double) Math.max(millis, 1000);
  }

  public synchronized Optional<Duration> lag() {
    return Optional.ofNullable(oldestPending == null ? settledLag : age(oldestPending));
  }

  /** Notes that the source had nothing, or could not be asked. */
  public synchronized void idle(boolean reachable) {
    oldestPending = null;
    settledLag = reachable ? Duration.ZERO : null;
  }

  synchronized void begin(List<Segment> segments) {
    oldestPending =
        segments.stream()
            .flatMap(segment -> segment.oldestChangeAt().stream())
            .min(Comparator.naturalOrder())
            .orElseGet(clock::instant);
  }

  synchronized void end() {
    settledLag = oldestPending == null ? null : age(oldestPending);
    oldestPending = null;
  }

  synchronized void committed(long count) {
    Instant now = clock.instant();
    changes += count;
    recent.add(new Committed(now, count));
    forgetBefore(now.minus(RATE_WINDOW));
  }

  /** Returns how many there were before this one. */
  synchronized long countError() {
    return errors++;
  }

  synchronized void countDiscarded(long count) {
    discarded += count;
  }

  /** Never negative, though a source's clock may be ahead. */
  private Duration age(Instant time) {
    Duration age = Duration.between(time, clock.instant());
    return age.isNegative() ? Duration.ZERO : age;
  }

  private void forgetBefore(Instant time) {
    while (!recent.isEmpty() && recent.getFirst().at().isBefore(time)) {
      recent.removeFirst();
    }
  }
}
