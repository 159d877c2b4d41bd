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
    // Most columns that fail do so at once, and are spared the large tables.
    if (rows.length > SAMPLE && of(cells, rows, SAMPLE, MAX_ENTRIES_IN_SAMPLE) == null) {
      return null;
    }
    return of(cells, rows, rows.length, limit);
  }

  private static @Nullable Dictionary of(Cells cells, int[] rows, int count, int limit) {
    int[] slots = new int[Integer.highestOneBit(limit) * 4];
    int[] entries = new int[limit];
    long[] words = new long[limit];
    int[] codes = new int[count];
    int size = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      long word = word(cells, row);
      int slot = (int) Hashes.of(word) & (slots.length - 1);
      int code = slots[slot] - 1;
      while (code >= 0 && !(words[code] == word && sameBeyondWord(cells, entries[code], row))) {
        slot = (slot + 1) & (slots.length - 1);
        code = slots[slot] - 1;
      }
      if (code < 0) {
        if (size == limit) {
          return null;
        }
        code = size++;
        entries[code] = row;
        words[code] = word;
        slots[slot] = size;
      }
      codes[i] = code;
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

  /** The value bit for bit, so that -0.0 keeps its sign, or a hash of one that is too long. */
  private static long word(Cells cells, int row) {
    if (cells instanceof ByteCells bytes) {
      return bytes.length(row) <= Long.BYTES
          ? bytes.prefix(row)
          : Hashes.of(bytes.data(), bytes.start(row), bytes.end(row));
    }
    return ((LongCells) cells).at(row);
  }

  private static boolean sameBeyondWord(Cells cells, int left, int right) {
    return !(cells instanceof ByteCells bytes)
        || (bytes.length(left) == bytes.length(right)
            && (bytes.length(left) <= Long.BYTES || bytes.compare(left, right) == 0));
  }
}
