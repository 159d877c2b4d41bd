package dev.tarn.lake.parquet;

import dev.tarn.core.type.DataType;
import dev.tarn.lake.io.Hashes;
import dev.tarn.lake.rows.ByteCells;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.LongCells;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The distinct values of a column chunk that has few of them. */
final class Dictionary {
  private static final int MAX_ENTRIES = 16_384;
  private static final int SAMPLE = 1024;
  private static final int MAX_ENTRIES_IN_SAMPLE = 960;

  private final int[] entries;
  private final int[] codes;

  private Dictionary(int[] entries, int[] codes) {
    this.entries = entries;
    this.codes = codes;
  }

  /** Null if the values repeat too little for a dictionary to pay. */
  static @Nullable Dictionary of(Cells cells, int[] rows) {
    int limit = Math.min(MAX_ENTRIES, rows.length / 4);
    if (limit == 0 || cells.type().kind() == DataType.Kind.BOOLEAN) {
      return null;
    }
    int[] slots = new int[Integer.highestOneBit(limit) * 4];
    int[] entries = new int[limit];
    int[] codes = new int[rows.length];
    int size = 0;
    for (int i = 0; i < rows.length; i++) {
      int slot = (int) hash(cells, rows[i]) & (slots.length - 1);
      while (slots[slot] != 0 && !same(cells, entries[slots[slot] - 1], rows[i])) {
        slot = (slot + 1) & (slots.length - 1);
      }
      if (slots[slot] == 0) {
        if (size == limit || (i < SAMPLE && size == MAX_ENTRIES_IN_SAMPLE)) {
          return null;
        }
        entries[size++] = rows[i];
        slots[slot] = size;
      }
      codes[i] = slots[slot] - 1;
    }
    return new Dictionary(Arrays.copyOf(entries, size), codes);
  }

  /** A row for each distinct value. */
  int[] entries() {
    return entries;
  }

  /** For each value, the index of its entry. */
  int[] codes() {
    return codes;
  }

  private static long hash(Cells cells, int row) {
    return cells instanceof ByteCells bytes
        ? Hashes.of(bytes.data(), bytes.start(row), bytes.end(row))
        : Hashes.of(((LongCells) cells).at(row));
  }

  // Bit for bit, so that -0.0 keeps its sign.
  private static boolean same(Cells cells, int left, int right) {
    return cells instanceof LongCells longs
        ? longs.at(left) == longs.at(right)
        : cells.compare(left, right) == 0;
  }
}
