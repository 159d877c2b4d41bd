package dev.tarn.lake.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.TypeNames;
import dev.tarn.lake.rows.Rows;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyIndexTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"BIGINT, 99, 0", "BIGINT, 0, 99", "BIGINT, 0, 0", "STRING, 99, 0", "STRING, 4, 16"})
  void followsAMapThroughGrowthAndRemovals(String type, long heapMegabytes, long offHeapMegabytes) {
    Rows rows = Rows.create(List.of(Column.required(1, "k", TypeNames.parse(type))));
    // Enough keys that some share the 37 bits of hash that the index keeps for text.
    int count = 1_000_000;
    for (long key = 0; key < count; key++) {
      rows.cells().get(0).add(type.equals("STRING") ? Long.toString(key, 36) : key);
    }
    Keys keys = Keys.of(rows, 0);
    long[] expected = new long[count];
    Random random = new Random(1);
    AtomicLong heapLeft = new AtomicLong(heapMegabytes << 20);
    // Closing the allocator fails if the index has kept any of its memory.
    try (BufferAllocator offHeap = new RootAllocator(offHeapMegabytes << 20);
        KeyIndex index =
            new KeyIndex(rows.columns(), 0, new IndexBudget(heapLeft, () -> offHeap, folder))) {
      for (int step = 1; step <= 2 * count; step++) {
        int key = step <= count ? step - 1 : random.nextInt(count);
        long address = random.nextInt(4) == 0 ? Address.NONE : Address.of(Address.LOG, step);
        if (step % 5 == 0 && expected[key] != Address.NONE && address != Address.NONE) {
          index.relocate(keys.hash(key), expected[key], address);
        } else {
          index.put(keys, key, address);
        }
        expected[key] = address;
      }
      // Every third key has moved on since, and must stay where it is.
      long[] from = expected.clone();
      for (int key = 0; key < count; key++) {
        if (key % 3 == 0 || expected[key] == Address.NONE) {
          from[key] = Address.of(Address.STAGED, key);
        } else {
          expected[key] = Address.of(Address.FIRST_FILE, key);
        }
      }
      index.relocate(keys.hashes(), key -> from[key], key -> Address.of(Address.FIRST_FILE, key));
      long[] found = new long[count];
      for (int key = 0; key < count; key++) {
        index.prefetch(keys, key);
        found[key] = index.get(keys, key);
      }
      assertThat(Arrays.mismatch(found, expected)).isEqualTo(-1);
      assertThat(offHeap.getAllocatedMemory())
          .isBetween(offHeapMegabytes << 17, offHeapMegabytes << 20);
    }
    assertThat(folder).isEmptyDirectory();
    assertThat(heapLeft).hasValue(heapMegabytes << 20);
  }
}
