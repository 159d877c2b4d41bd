package dev.tarn.lake.parquet;

import dev.tarn.lake.rows.ByteCells;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.LongCells;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/** The values that {@link Encodings#writePlain} wrote, by their index. */
final class PlainValues {
  /** In place of an index, for a cell that has no value. */
  static final int NULL = -1;

  private static final int FIXED_CELL_BYTES = 16;

  private final SchemaElement leaf;
  private final ByteBuffer page;
  private final int start;
  private final int[] starts;

  /** The values run from the page's position. */
  PlainValues(SchemaElement leaf, ByteBuffer page, int count) {
    this.leaf = leaf;
    this.page = page;
    this.start = page.position();
    this.starts = new int[leaf.getType() == Type.BYTE_ARRAY ? count : 0];
    int at = start;
    for (int i = 0; i < starts.length; i++) {
      starts[i] = at;
      at += Integer.BYTES + page.getInt(at);
    }
  }

  void copy(int[] indexes, Cells target) {
    target.reserve(indexes.length);
    if (target instanceof LongCells numbers) {
      copyNumbers(indexes, numbers);
    } else {
      copyBytes(indexes, (ByteCells) target);
    }
  }

  private void copyNumbers(int[] indexes, LongCells target) {
    for (int index : indexes) {
      if (index == NULL) {
        target.add(null);
      } else {
        target.addLong(number(index));
      }
    }
  }

  private void copyBytes(int[] indexes, ByteCells target) {
    for (int index : indexes) {
      if (index == NULL) {
        target.add(null);
      } else if (leaf.getType() == Type.BYTE_ARRAY) {
        int at = starts[index];
        target.addBytes(page.array(), page.arrayOffset() + at + Integer.BYTES, page.getInt(at));
      } else {
        copyFixed(index, target);
      }
    }
  }

  private long number(int index) {
    return switch (leaf.getType()) {
      case BOOLEAN -> (page.get(start + index / Byte.SIZE) >> (index % Byte.SIZE)) & 1;
      case INT32 -> page.getInt(start + index * Integer.BYTES);
      case FLOAT -> Double.doubleToRawLongBits(page.getFloat(start + index * Float.BYTES));
      default -> page.getLong(start + index * Long.BYTES);
    };
  }

  /** A long decimal may be stored in fewer bytes than its cell has, so its sign is extended. */
  private void copyFixed(int index, ByteCells target) {
    int width = leaf.getType_length();
    int at = start + index * width;
    byte[] cell = new byte[FIXED_CELL_BYTES];
    Arrays.fill(cell, (byte) (page.get(at) >> 7));
    page.get(at, cell, cell.length - width, width);
    target.addBytes(cell, 0, cell.length);
  }
}
