package dev.tarn.ingest.source;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A part of a live source's log, in which each table keeps its position. */
public abstract class LoggedSegment implements Segment {
  private final String name;
  private final String key;
  private @Nullable Instant oldestChangeAt;

  protected LoggedSegment(String name, String key) {
    this.name = name;
    this.key = key;
  }

  /** Notes when the source made a change, in milliseconds since 1970. Only the first counts. */
  public final void noteTime(long millis) {
    if (oldestChangeAt == null && millis > 0) {
      oldestChangeAt = Instant.ofEpochMilli(millis);
    }
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final Optional<String> positionKey() {
    return Optional.of(key);
  }

  @Override
  public final Optional<Instant> oldestChangeAt() {
    return Optional.ofNullable(oldestChangeAt);
  }
}
