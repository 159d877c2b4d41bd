package dev.tarn.ingest.option;

import java.util.concurrent.TimeUnit;

/** What a whole number counts when it stands for a time. */
public enum EpochUnit {
  SECONDS,
  MILLIS,
  MICROS,
  NANOS;

  /** Rounds down, and saturates where a long is too small. */
  public long toMicros(long count) {
    return switch (this) {
      case SECONDS -> TimeUnit.SECONDS.toMicros(count);
      case MILLIS -> TimeUnit.MILLISECONDS.toMicros(count);
      case MICROS -> count;
      case NANOS -> Math.floorDiv(count, 1000);
    };
  }
}
