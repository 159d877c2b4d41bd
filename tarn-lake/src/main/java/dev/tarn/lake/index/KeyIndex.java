package dev.tarn.lake.index;

import dev.tarn.core.table.Column;
import java.nio.file.Path;
import java.util.List;

/** The {@link Address} of each key's row. Not safe for several threads. */
public final class KeyIndex implements AutoCloseable {
  /** How many keys to {@link #prefetch} at a time. */
  public static final int PREFETCH = 64;

  private static final int SHARDS = 32;

  private final IndexMemory memory;
  private final Shard[] shards = new Shard[SHARDS];

  @SuppressWarnings("UnusedVariable") // Without a use, the compiler would drop the prefetches.
  private long touched;

  /**
   * Makes an empty index.
   *
   * @param spillFolder takes the files of whatever does not fit {@code heapBudget} bytes
   */
  public KeyIndex(List<Column> key, long expectedKeys, Path spillFolder, long heapBudget) {
    this.memory = new IndexMemory(spillFolder, heapBudget);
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
   * Brings a key's slot into the processor's cache. Done for several keys in a row, the waits for
   * memory overlap.
   */
  public void prefetch(long hash) {
    touched += shard(hash).touch(hash);
  }

  /** Prefetches the run of keys that starts at this one, at every {@link #PREFETCH}th key. */
  public void prefetchFrom(Keys keys, int key) {
    if (key % PREFETCH == 0) {
      for (int i = key; i < Math.min(key + PREFETCH, keys.size()); i++) {
        prefetch(keys.hash(i));
      }
    }
  }

  private Shard shard(long hash) {
    return shards[(int) hash & (SHARDS - 1)];
  }

  @Override
  public void close() {
    memory.freeAll();
  }
}
