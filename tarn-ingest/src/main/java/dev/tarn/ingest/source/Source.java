package dev.tarn.ingest.source;

import java.util.List;

/** Where records come from. */
public interface Source extends AutoCloseable {
  /** What has arrived since the last call. A source that has nothing yet waits a moment. */
  List<Segment> poll();

  /** Says that all of the last poll is committed. */
  default void acknowledge() {}

  /** Whether there is nothing more to poll for. */
  boolean isExhausted();

  /** Whether the last poll could ask the source. */
  default boolean isReachable() {
    return true;
  }

  /** Asks a read that waits for input to give up. Safe to call from any thread. */
  default void interrupt() {}

  @Override
  default void close() {}
}
