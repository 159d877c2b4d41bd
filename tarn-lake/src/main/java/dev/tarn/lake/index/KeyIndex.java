package dev.tarn.lake.index;

import dev.tarn.core.table.Column;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The {@link Address} of each key's row. Not safe for several threads. */
public final class KeyIndex implements AutoCloseable {
  private static final int PREFETCH = 64;

  private static final int SHARDS = 32;

  private final IndexMemory memory;
  private final Shard[] shards = new Shard[SHARDS];

  @SuppressWarnings("UnusedVariable") // Without a use, the compiler would drop the prefetches.
  private long touched;

  /**
   * Makes an empty index.
   *
   * @param spillFolder takes the files of whatever does not fit on the heap
   * @param heapLeft the bytes of heap that all indexes together may still take
   */
  public KeyIndex(List<Column> key, long expectedKeys, Path spillFolder, AtomicLong heapLeft) {
    this.memory = new IndexMemory(spillFolder, heapLeft);
    for (int i = 0; i < SHARDS; i++) {
      shards[i] = new Shard(memory, Keys.fitLong(key), Math.toIntExact(expectedKeys / SHARDS));
    }
  }

  public long get(Keys keys, int key) {
    return shard(keys.hash(key)).get(keys, key);
  }

  /** Sets a key's address, or removes the key for {@link Address#NONE}. Returns the one before. */
  public long put(Keys keys, int key, long address) {
    return shard(keys.hash(key)).put(keys, key, address);
  }

  /** Follows a row to a new address, unless its key has moved on since. */
  public void relocate(long hash, long from, long to) {
    shard(hash).relocate(hash, from, to);
  }

  /**
   * Call this before each of a run of keys is looked up. Now and then it reads the slots of the
   * next ones, and since those reads do not depend on each other, their waits for memory overlap.
   */
  public void prefetch(long[] hashes, int next) {
    if (next % PREFETCH == 0) {
      long sum = 0;
      for (int i = next, end = Math.min(next + PREFETCH, hashes.length); i < end; i++) {
        sum += shard(hashes[i]).touch(hashes[i]);
      }
      touched = sum;
    }
  }

  public void prefetch(Keys keys, int next) {
    prefetch(keys.hashes(), next);
  }

  private Shard shard(long hash) {
    return shards[(int) hash & (SHARDS - 1)];
  }

  @Override
  public void close() {
    memory.freeAll();
  }
}
