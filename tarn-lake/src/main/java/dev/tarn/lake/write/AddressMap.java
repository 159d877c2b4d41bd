package dev.tarn.lake.write;

import dev.tarn.lake.index.Address;
import dev.tarn.lake.io.Hashes;

/** A number for each of a known count of addresses, in a table with linear probing. */
final class AddressMap {
  // Each address lies just before its number, so a lookup waits for memory once.
  private final long[] pairs;

  AddressMap(int count) {
    // A power of two that leaves at least a third of the slots free.
    this.pairs = new long[Integer.highestOneBit(Math.multiplyExact(count + 1, 6))];
  }

  void put(long address, int number) {
    int slot = find(address);
    pairs[slot] = address;
    pairs[slot + 1] = number;
  }

  int get(long address) {
    int slot = find(address);
    if (pairs[slot] == Address.NONE) {
      throw new IllegalStateException("No row was read at " + Long.toHexString(address));
    }
    return (int) pairs[slot + 1];
  }

  private int find(long address) {
    int mask = pairs.length - 2;
    int slot = (int) Hashes.of(address) & mask;
    while (pairs[slot] != address && pairs[slot] != Address.NONE) {
      slot = (slot + 2) & mask;
    }
    return slot;
  }
}
