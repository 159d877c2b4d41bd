package dev.tarn.lake.index;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One share of an index's keys, in a table with linear probing. Shards grow one at a time, so
 * growing never doubles the index's memory or stops a writer for long.
 *
 * <p>A slot is a word and an address. For keys that fit a long the word is the whole hash. For
 * others it is the hash's upper half, and the offset of the key's bytes in the arena.
 */
final class Shard {
  private static final int SLOT = 16;
  private static final int SLOTS_PER_CACHE_LINE = 4;
  private static final long UPPER_HALF = -1L << 32;

  private final IndexMemory memory;
  private final boolean wordIsKey;
  private ByteBuffer slots;
  private ByteBuffer arena;
  private int capacity;
  private int size;
  private int arenaUsed;
  private int arenaGarbage;

  Shard(IndexMemory memory, boolean wordIsKey, int expectedKeys) {
    this.memory = memory;
    this.wordIsKey = wordIsKey;
    this.capacity = Math.max(8, expectedKeys + expectedKeys / 2);
    this.slots = memory.allocate(Math.multiplyExact(capacity, SLOT));
    this.arena = memory.allocate(0);
  }

  long get(Keys keys, int key) {
    return address(find(keys, key));
  }

  /** Reads where a search for this hash will go, and returns a value that means nothing. */
  long touch(long hash) {
    int slot = home(hash);
    return word(slot) + word(Math.min(slot + SLOTS_PER_CACHE_LINE - 1, capacity - 1));
  }

  /** Where the arena probably holds the key that has this hash, or -1. */
  int offsetOf(long hash) {
    for (int slot = home(hash); address(slot) != Address.NONE; slot = next(slot)) {
      if ((word(slot) ^ hash) >>> 32 == 0) {
        return (int) word(slot);
      }
    }
    return -1;
  }

  /**
   * Like {@link #touch}, for the key at an {@link #offsetOf} and as long as it is expected to be.
   */
  int touchKey(int offset, int length) {
    return arena.get(offset) + arena.get(Math.min(offset + Integer.BYTES + length, arenaUsed) - 1);
  }

  long put(Keys keys, int key, long address) {
    int slot = find(keys, key);
    long previous = address(slot);
    if (address == Address.NONE) {
      if (previous != Address.NONE) {
        clear(slot);
      }
    } else if (previous != Address.NONE) {
      slots.putLong(slot * SLOT + 8, address);
    } else {
      long hash = keys.hash(key);
      set(slot, wordIsKey ? hash : (hash & UPPER_HALF) | store(keys, key), address);
      if (++size > capacity * 0.78) {
        grow();
      }
    }
    return previous;
  }

  // No two keys share an address, so the hash is enough to find the slot.
  void relocate(long hash, long from, long to) {
    for (int slot = home(hash); address(slot) != Address.NONE; slot = next(slot)) {
      if (address(slot) == from) {
        slots.putLong(slot * SLOT + 8, to);
        return;
      }
    }
  }

  /** The key's slot, or the free one where it belongs. */
  private int find(Keys keys, int key) {
    long hash = keys.hash(key);
    int slot = home(hash);
    while (address(slot) != Address.NONE) {
      long word = word(slot);
      if (wordIsKey ? word == hash : ((word ^ hash) >>> 32 == 0 && holds((int) word, keys, key))) {
        break;
      }
      slot = next(slot);
    }
    return slot;
  }

  private boolean holds(int offset, Keys keys, int key) {
    int length = keys.length(key);
    if (arena.getInt(offset) != length) {
      return false;
    }
    int start = keys.start(key);
    int stored = offset + Integer.BYTES;
    if (!arena.hasArray()) {
      return arena.slice(stored, length).equals(ByteBuffer.wrap(keys.bytes(), start, length));
    }
    int from = arena.arrayOffset() + stored;
    return Arrays.equals(arena.array(), from, from + length, keys.bytes(), start, start + length);
  }

  private int store(Keys keys, int key) {
    int length = keys.length(key);
    if (Integer.BYTES + length > arena.capacity() - arenaUsed) {
      renewArena(Integer.BYTES + length);
    }
    int offset = arenaUsed;
    arena.putInt(offset, length).put(offset + Integer.BYTES, keys.bytes(), keys.start(key), length);
    arenaUsed += Integer.BYTES + length;
    return offset;
  }

  private void renewArena(int more) {
    long needed = (long) arenaUsed - arenaGarbage + more;
    ByteBuffer old = arena;
    arena = memory.allocate(Math.toIntExact(needed + needed / 2));
    if (arenaGarbage < arenaUsed / 8) {
      arena.put(0, old, 0, arenaUsed);
    } else {
      arenaUsed = 0;
      arenaGarbage = 0;
      for (int slot = 0; slot < capacity; slot++) {
        if (address(slot) != Address.NONE) {
          int length = Integer.BYTES + old.getInt((int) word(slot));
          arena.put(arenaUsed, old, (int) word(slot), length);
          set(slot, (word(slot) & UPPER_HALF) | arenaUsed, address(slot));
          arenaUsed += length;
        }
      }
    }
    memory.free(old);
  }

  // Later entries move back into the hole, so that no probe ends early and none meets a tombstone.
  private void clear(int slot) {
    if (!wordIsKey) {
      arenaGarbage += Integer.BYTES + arena.getInt((int) word(slot));
    }
    int hole = slot;
    for (int at = next(slot); address(at) != Address.NONE; at = next(at)) {
      if (distance(home(word(at)), at) >= distance(hole, at)) {
        set(hole, word(at), address(at));
        hole = at;
      }
    }
    set(hole, 0, Address.NONE);
    size--;
  }

  private void grow() {
    ByteBuffer old = slots;
    int larger = capacity + capacity / 2;
    slots = memory.allocate(Math.multiplyExact(larger, SLOT));
    capacity = larger;
    for (int at = 0; at < old.capacity(); at += SLOT) {
      long address = old.getLong(at + 8);
      if (address != Address.NONE) {
        int slot = home(old.getLong(at));
        while (address(slot) != Address.NONE) {
          slot = next(slot);
        }
        set(slot, old.getLong(at), address);
      }
    }
    memory.free(old);
  }

  private int home(long hash) {
    return (int) (((hash >>> 32) * capacity) >>> 32);
  }

  private int next(int slot) {
    return slot + 1 == capacity ? 0 : slot + 1;
  }

  private int distance(int from, int to) {
    return to >= from ? to - from : to + capacity - from;
  }

  private long word(int slot) {
    return slots.getLong(slot * SLOT);
  }

  private long address(int slot) {
    return slots.getLong(slot * SLOT + 8);
  }

  private void set(int slot, long word, long address) {
    slots.putLong(slot * SLOT, word).putLong(slot * SLOT + 8, address);
  }
}
