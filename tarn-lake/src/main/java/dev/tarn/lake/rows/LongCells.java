package dev.tarn.lake.rows;

import dev.tarn.core.type.DataType;
import dev.tarn.core.type.DataType.Kind;
import dev.tarn.lake.io.ByteSink;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.TimeStampVector;

/**
 * Values that fit a long: whole numbers, booleans as 0 and 1, days, microseconds, short decimals
 * unscaled, and both floating-point types as the bits of a double.
 */
public final class LongCells extends Cells {
  private final boolean floating;
  private long[] values = new long[0];

  LongCells(DataType type) {
    super(type);
    this.floating = type.isFloatingPoint();
  }

  public long at(int row) {
    return values[row];
  }

  /** Like {@link #at}, but with one form for the zeros and one for the NaNs. */
  public long key(int row) {
    return floating ? Double.doubleToLongBits(number(row) + 0.0) : values[row];
  }

  public boolean isNaN(int row) {
    return floating && Double.isNaN(number(row));
  }

  public void addLong(long value) {
    reserve(1);
    values[size++] = value;
  }

  @Override
  public int compare(int left, int right) {
    return floating
        ? Double.compare(number(left) + 0.0, number(right) + 0.0)
        : Long.compare(values[left], values[right]);
  }

  @Override
  public Extremes extremes(int[] rows) {
    if (floating) {
      return super.extremes(rows);
    }
    int least = rows[0];
    int greatest = rows[0];
    long low = values[least];
    long high = low;
    for (int row : rows) {
      long value = values[row];
      if (value < low) {
        least = row;
        low = value;
      } else if (value > high) {
        greatest = row;
        high = value;
      }
    }
    return new Extremes(least, greatest);
  }

  @Override
  public long bytes() {
    return size * 9L;
  }

  /** The value of a FLOAT or DOUBLE cell. */
  public double number(int row) {
    return Double.longBitsToDouble(values[row]);
  }

  @Override
  Object value(int row) {
    return switch (type.kind()) {
      case BOOLEAN -> values[row] != 0;
      case TINYINT, SMALLINT, INT, DATE -> (int) values[row];
      case FLOAT -> (float) number(row);
      case DOUBLE -> number(row);
      case DECIMAL -> BigDecimal.valueOf(values[row], type.scale());
      default -> values[row];
    };
  }

  @Override
  void copyTo(FieldVector vector, int index, int row) {
    switch (type.kind()) {
      case INT -> ((IntVector) vector).set(index, (int) values[row]);
      case BIGINT -> ((BigIntVector) vector).set(index, values[row]);
      case DECIMAL -> ((DecimalVector) vector).set(index, values[row]);
      case TIMESTAMP, TIMESTAMPTZ -> ((TimeStampVector) vector).set(index, values[row]);
      default -> super.copyTo(vector, index, row);
    }
  }

  @Override
  void writeKeyValue(int row, ByteSink key) {
    key.writeLong(key(row));
  }

  @Override
  void grow(int capacity) {
    values = Arrays.copyOf(values, capacity);
  }

  @Override
  void setEmpty() {
    values[size] = 0;
  }

  @Override
  void setValue(Object value) {
    values[size] =
        switch (type.kind()) {
          case BOOLEAN -> (Boolean) value ? 1 : 0;
          case FLOAT, DOUBLE -> Double.doubleToRawLongBits(((Number) value).doubleValue());
          case DECIMAL ->
              ((BigDecimal) value).setScale(type.scale()).unscaledValue().longValueExact();
          default -> ((Number) value).longValue();
        };
  }

  @Override
  void setFrom(Cells source, int row) {
    values[size] = ((LongCells) source).values[row];
  }

  @Override
  void setFrom(FieldVector vector, int count) {
    ArrowBuf data = vector.getDataBuffer();
    switch (type.kind()) {
      case BOOLEAN, TINYINT, SMALLINT, FLOAT -> {
        for (int row = 0; row < count; row++) {
          values[size + row] = narrow(data, row);
        }
      }
      case INT, DATE -> {
        IntBuffer ints = bytes(data, count * 4).asIntBuffer();
        for (int row = 0; row < count; row++) {
          values[size + row] = ints.get(row);
        }
      }
      case DECIMAL -> {
        LongBuffer halves = bytes(data, count * 16).asLongBuffer();
        for (int row = 0; row < count; row++) {
          values[size + row] = halves.get(2 * row);
        }
      }
      default -> bytes(data, count * 8).asLongBuffer().get(values, size, count);
    }
  }

  private long narrow(ArrowBuf data, long row) {
    if (type.kind() == Kind.BOOLEAN) {
      return (data.getByte(row >>> 3) >> (row & 7)) & 1;
    }
    if (floating) {
      return Double.doubleToRawLongBits(data.getFloat(row * 4));
    }
    return type.kind() == Kind.TINYINT ? data.getByte(row) : data.getShort(row * 2);
  }

  static ByteBuffer bytes(ArrowBuf buffer, int length) {
    return buffer.nioBuffer(0, length).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  Cells share() {
    LongCells view = new LongCells(type);
    view.values = values;
    return view;
  }
}
