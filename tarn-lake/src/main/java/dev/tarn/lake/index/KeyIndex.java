package dev.tarn.lake.index;

import dev.tarn.core.table.Column;
import dev.tarn.lake.io.Workers;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** The {@link Address} of each key's row. Not safe for several callers at once. */
public final class KeyIndex implements AutoCloseable {
  private static final int PREFETCH = 64;

  private static final int SHARDS = 32;
  private static final int REGION_BITS = 4;
  private static final int REGIONS = 1 << REGION_BITS;
  private static final int PARALLEL_ROWS = 16_384;

  private final IndexMemory memory;
  private final Shard[] shards = new Shard[SHARDS];
  private final boolean wordIsKey;
  private final int[] offsets = new int[PREFETCH];

  @SuppressWarnings("UnusedVariable") // Without a use, the compiler would drop the prefetches.
  private long touched;

  public KeyIndex(List<Column> key, long expectedKeys, IndexBudget budget) {
    this.memory = new IndexMemory(budget);
    this.wordIsKey = Keys.fitLong(key);
    try {
      Arrays.setAll(
          shards, unused -> new Shard(memory, wordIsKey, Math.toIntExact(expectedKeys / SHARDS)));
    } catch (RuntimeException | OutOfMemoryError e) {
      memory.freeAll();
      throw e;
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
   * Follows many rows. Taking them in the order of their slots saves most of the processor's page
   * walks, and lets each core have shards of its own.
   */
  public void relocate(long[] hashes, IntToLongFunction from, IntToLongFunction to) {
    int[] starts = new int[SHARDS * REGIONS + 1];
    for (long hash : hashes) {
      starts[region(hash)]++;
    }
    for (int region = 1; region < starts.length; region++) {
      starts[region] += starts[region - 1];
    }
    int[] rows = new int[hashes.length];
    long[] sorted = new long[hashes.length];
    long[] earlier = new long[hashes.length];
    for (int row = 0; row < hashes.length; row++) {
      int at = --starts[region(hashes[row])];
      rows[at] = row;
      sorted[at] = hashes[row];
      earlier[at] = from.applyAsLong(row);
    }
    int step = hashes.length < PARALLEL_ROWS ? SHARDS : 1;
    Workers.forEach(
        IntStream.iterate(0, shard -> shard < SHARDS, shard -> shard + step).boxed().toList(),
        shard -> {
          for (int i = starts[shard * REGIONS], end = starts[(shard + step) * REGIONS];
              i < end;
              i++) {
            prefetch(sorted, i, end);
            relocate(sorted[i], earlier[i], to.applyAsLong(rows[i]));
          }
        });
  }

  private static int region(long hash) {
    return shardOf(hash) * REGIONS + (int) (hash >>> (Long.SIZE - REGION_BITS));
  }

  /**
   * Call this before each of a run of keys is looked up. Now and then it reads the slots of the
   * next ones, and since those reads do not depend on each other, their waits for memory overlap.
   */
  public void prefetch(Keys keys, int next) {
    prefetch(keys.hashes(), next, keys.size());
    if (next % PREFETCH == 0 && !wordIsKey) {
      prefetchBytes(keys, next, Math.min(PREFETCH, keys.size() - next));
    }
  }

  // In two passes, since a mispredicted branch of the search would end the overlap.
  private void prefetchBytes(Keys keys, int first, int count) {
    for (int i = 0; i < count; i++) {
      offsets[i] = shard(keys.hash(first + i)).offsetOf(keys.hash(first + i));
    }
    long sum = 0;
    for (int i = 0; i < count; i++) {
      if (offsets[i] >= 0) {
        sum += shard(keys.hash(first + i)).touchKey(offsets[i], keys.length(first + i));
      }
    }
    touched = sum;
  }

  private void prefetch(long[] hashes, int next, int limit) {
    if (next % PREFETCH == 0) {
      long sum = 0;
      for (int i = next, end = Math.min(next + PREFETCH, limit); i < end; i++) {
        sum += shard(hashes[i]).touch(hashes[i]);
      }
      touched = sum;
    }
  }

  private Shard shard(long hash) {
    return shards[shardOf(hash)];
  }

  private static int shardOf(long hash) {
    return (int) hash & (SHARDS - 1);
  }

  @Override
  public void close() {
    // A later call must fail, and not write to memory that has been freed.
    Arrays.fill(shards, null);
    memory.freeAll();
  }
}
