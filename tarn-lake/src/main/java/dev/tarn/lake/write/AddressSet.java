package dev.tarn.lake.write;

import dev.tarn.lake.index.Address;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/** A set of addresses, as a bitmap for each place. */
final class AddressSet {
  private long[] addresses = new long[16];
  private int pending;
  private long count;
  private final TreeMap<Integer, RoaringBitmap> byPlace = new TreeMap<>();

  void add(long address) {
    if (pending == addresses.length) {
      if (pending < 1 << 20) {
        addresses = Arrays.copyOf(addresses, pending * 2);
      } else {
        settle();
      }
    }
    addresses[pending++] = address;
    count++;
  }

  long count() {
    return count;
  }

  RoaringBitmap inLog() {
    settle();
    return byPlace.getOrDefault(Address.LOG, new RoaringBitmap());
  }

  /** The positions in data files, by place. */
  Map<Integer, RoaringBitmap> inFiles() {
    settle();
    return byPlace.tailMap(Address.FIRST_FILE);
  }

  /** The positions in data files, by the files' locations. */
  Map<String, RoaringBitmap> byLocation(RowIndex index) {
    Map<String, RoaringBitmap> byLocation = new HashMap<>();
    inFiles()
        .forEach((place, positions) -> byLocation.put(index.file(place).location(), positions));
    return byLocation;
  }

  // Addresses arrive in any order, and a bitmap takes them much faster all at once.
  private void settle() {
    Map<Integer, IntStream.Builder> positions = new HashMap<>();
    for (int i = 0; i < pending; i++) {
      positions
          .computeIfAbsent(Address.place(addresses[i]), unused -> IntStream.builder())
          .add(Address.position(addresses[i]));
    }
    positions.forEach(
        (place, some) ->
            byPlace
                .computeIfAbsent(place, unused -> new RoaringBitmap())
                .or(RoaringBitmap.bitmapOfUnordered(some.build().toArray())));
    pending = 0;
  }
}
