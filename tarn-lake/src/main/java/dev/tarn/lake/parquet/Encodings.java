package dev.tarn.lake.parquet;

import dev.tarn.lake.io.ByteSink;
import dev.tarn.lake.rows.ByteCells;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.LongCells;
import org.apache.parquet.format.SchemaElement;

/** Parquet's PLAIN and RLE encodings, the two that every reader knows. */
final class Encodings {
  private Encodings() {}

  static int bitWidth(int max) {
    return Math.max(1, Integer.SIZE - Integer.numberOfLeadingZeros(max));
  }

  /** One value of up to eight bits, many times. */
  static void writeRun(ByteSink out, int value, int count) {
    out.writeVarInt(count << 1);
    out.write(value);
  }

  /** Values of a fixed width as one bit-packed run. Repeats are left to the compressor. */
  static void writePacked(ByteSink out, int[] values, int count, int width) {
    int groups = (count + 7) / 8;
    out.writeVarInt(groups << 1 | 1);
    int end = out.size() + groups * width;
    long pending = 0;
    int bits = 0;
    for (int i = 0; i < count; i++) {
      pending |= (long) values[i] << bits;
      bits += width;
      if (bits >= Integer.SIZE) {
        out.writeInt((int) pending);
        pending >>>= Integer.SIZE;
        bits -= Integer.SIZE;
      }
    }
    for (; out.size() < end; pending >>>= Byte.SIZE) {
      out.write((int) pending);
    }
  }

  static void writePlain(ByteSink out, SchemaElement leaf, Cells cells, int[] rows) {
    switch (leaf.getType()) {
      case BOOLEAN -> writeBooleans(out, (LongCells) cells, rows);
      case INT32 -> writeInts(out, (LongCells) cells, rows);
      case FLOAT -> writeFloats(out, (LongCells) cells, rows);
      case INT64, DOUBLE -> writeLongs(out, (LongCells) cells, rows);
      case BYTE_ARRAY -> writeByteArrays(out, (ByteCells) cells, rows);
      default -> writeFixed(out, (ByteCells) cells, rows, leaf.getType_length());
    }
  }

  private static void writeBooleans(ByteSink out, LongCells cells, int[] rows) {
    for (int first = 0; first < rows.length; first += Byte.SIZE) {
      int bits = 0;
      for (int i = first; i < Math.min(first + Byte.SIZE, rows.length); i++) {
        bits |= (int) cells.at(rows[i]) << (i - first);
      }
      out.write(bits);
    }
  }

  private static void writeInts(ByteSink out, LongCells cells, int[] rows) {
    for (int row : rows) {
      out.writeInt((int) cells.at(row));
    }
  }

  private static void writeFloats(ByteSink out, LongCells cells, int[] rows) {
    for (int row : rows) {
      out.writeInt(Float.floatToRawIntBits((float) cells.number(row)));
    }
  }

  private static void writeLongs(ByteSink out, LongCells cells, int[] rows) {
    for (int row : rows) {
      out.writeLong(cells.at(row));
    }
  }

  private static void writeByteArrays(ByteSink out, ByteCells cells, int[] rows) {
    for (int row : rows) {
      int length = cells.length(row);
      out.writeInt(length);
      out.write(cells.data(), cells.start(row), length);
    }
  }

  private static void writeFixed(ByteSink out, ByteCells cells, int[] rows, int width) {
    for (int row : rows) {
      out.write(cells.data(), cells.end(row) - width, width);
    }
  }
}
