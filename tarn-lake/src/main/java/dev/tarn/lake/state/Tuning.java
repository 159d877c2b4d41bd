package dev.tarn.lake.state;

import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The limits that a store works within.
 *
 * @param writerWait how long a writer waits for the one before it
 * @param maxLoggedCommitRows the most rows that a commit may add and remove and still go to the log
 * @param maxLogRows how many rows the log holds before they move to data files
 * @param spillBytes how much a writer or a compaction gathers before it writes files
 * @param indexHeapBytes how much of the tables' key indexes lies on the heap
 * @param background runs upkeep; null for threads of the store's own, and a timer
 */
public record Tuning(
    Clock clock,
    Duration writerWait,
    int maxLoggedCommitRows,
    int maxLogRows,
    long spillBytes,
    long indexHeapBytes,
    long deleteCacheBytes,
    @Nullable Executor background) {

  public static Tuning defaults() {
    long heap = Runtime.getRuntime().maxMemory();
    return new Tuning(
        Clock.systemUTC(),
        Duration.ofSeconds(15),
        8192,
        50_000,
        Math.min(64 << 20, heap / 32),
        heap / 4,
        Math.min(256 << 20, heap / 16),
        null);
  }

  /** These limits, but with no commit small enough for the log. */
  Tuning withoutLog() {
    return new Tuning(
        clock,
        writerWait,
        -1,
        maxLogRows,
        spillBytes,
        indexHeapBytes,
        deleteCacheBytes,
        background);
  }
}
