package dev.tarn.lake.rows;

import dev.tarn.core.type.DataType;
import dev.tarn.core.type.DataType.Kind;
import dev.tarn.core.type.Values;
import dev.tarn.lake.io.ByteSink;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.UUID;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;

/** Text as UTF-8, binary values, UUIDs, and long decimals as 16 big-endian bytes. */
public final class ByteCells extends SlicedCells {
  private static final int FIXED_WIDTH = 16;
  private static final VarHandle BIG_ENDIAN =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private byte[] data = new byte[0];

  ByteCells(DataType type) {
    super(type);
  }

  /** The bytes of all cells. One cell's run from {@link #start} to {@link #end}. */
  public byte[] data() {
    return data;
  }

  /** Adds a cell that is already in this column's form. */
  public void addBytes(byte[] source, int from, int length) {
    reserve(1);
    set(source, from, length);
    size++;
  }

  @Override
  public int compare(int left, int right) {
    if (type.kind() == Kind.DECIMAL && data[start(left)] != data[start(right)]) {
      return Byte.compare(data[start(left)], data[start(right)]);
    }
    int order = Long.compareUnsigned(prefix(left), prefix(right));
    return order != 0
        ? order
        : Arrays.compareUnsigned(data, start(left), end(left), data, start(right), end(right));
  }

  /** A cell's first eight bytes as a big-endian number, padded with zeros. */
  public long prefix(int row) {
    int start = start(row);
    int length = Math.min(end(row) - start, Long.BYTES);
    if (length > 0 && start + Long.BYTES <= data.length) {
      return (long) BIG_ENDIAN.get(data, start) & (-1L << (Long.SIZE - Byte.SIZE * length));
    }
    long prefix = 0;
    for (int i = 0; i < length; i++) {
      prefix |= (data[start + i] & 0xffL) << (Long.SIZE - Byte.SIZE * (i + 1));
    }
    return prefix;
  }

  @Override
  public long bytes() {
    return size * 5L + offsets[size];
  }

  @Override
  Object value(int row) {
    int length = length(row);
    return switch (type.kind()) {
      case STRING, JSON -> new String(data, start(row), length, StandardCharsets.UTF_8);
      case DECIMAL -> new BigDecimal(new BigInteger(data, start(row), length), type.scale());
      case UUID -> {
        ByteBuffer halves = ByteBuffer.wrap(data, start(row), length);
        yield new UUID(halves.getLong(), halves.getLong());
      }
      default -> ByteBuffer.wrap(Arrays.copyOfRange(data, start(row), end(row)));
    };
  }

  @Override
  void copyTo(FieldVector vector, int index, int row) {
    if (vector instanceof BaseVariableWidthVector bytes) {
      bytes.setSafe(index, data, start(row), length(row));
    } else {
      super.copyTo(vector, index, row);
    }
  }

  @Override
  void writeKeyValue(int row, ByteSink key) {
    key.writeVarInt(length(row));
    key.write(data, start(row), length(row));
  }

  @Override
  void setValue(Object value) {
    byte[] bytes = value instanceof BigDecimal decimal ? unscaled(decimal) : Values.bytes(value);
    set(bytes, 0, bytes.length);
  }

  private byte[] unscaled(BigDecimal decimal) {
    byte[] shortest = decimal.setScale(type.scale()).unscaledValue().toByteArray();
    byte[] bytes = new byte[FIXED_WIDTH];
    Arrays.fill(bytes, (byte) (shortest[0] >> 7));
    System.arraycopy(shortest, 0, bytes, FIXED_WIDTH - shortest.length, shortest.length);
    return bytes;
  }

  @Override
  void setFrom(Cells source, int row) {
    ByteCells cells = (ByteCells) source;
    set(cells.data, cells.start(row), cells.length(row));
  }

  private void set(byte[] source, int from, int length) {
    reserveData(length);
    System.arraycopy(source, from, data, offsets[size], length);
    offsets[size + 1] = offsets[size] + length;
  }

  @Override
  void setFrom(FieldVector vector, int count) {
    int base = offsets[size];
    int first = 0;
    if (type.kind() == Kind.DECIMAL || type.kind() == Kind.UUID) {
      for (int row = 1; row <= count; row++) {
        offsets[size + row] = base + row * FIXED_WIDTH;
      }
    } else {
      IntBuffer ends = LongCells.bytes(vector.getOffsetBuffer(), (count + 1) * 4).asIntBuffer();
      first = ends.get(0);
      for (int row = 1; row <= count; row++) {
        offsets[size + row] = base + ends.get(row) - first;
      }
    }
    int length = offsets[size + count] - base;
    reserveData(length);
    vector.getDataBuffer().getBytes(first, data, base, length);
    if (type.kind() == Kind.DECIMAL) {
      ByteBuffer bytes = ByteBuffer.wrap(data);
      for (int at = base; at < base + length; at += FIXED_WIDTH) {
        long low = Long.reverseBytes(bytes.getLong(at));
        bytes.putLong(at, Long.reverseBytes(bytes.getLong(at + 8))).putLong(at + 8, low);
      }
    }
  }

  private void reserveData(int more) {
    int needed = Math.addExact(offsets[size], more);
    if (needed > data.length) {
      data = Arrays.copyOf(data, Math.max(needed, data.length * 2));
    }
  }

  @Override
  Cells share() {
    ByteCells view = new ByteCells(type);
    view.offsets = offsets;
    view.data = data;
    return view;
  }
}
