package dev.tarn.kudu.value;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Values of any type as bytes. It is a stored format: lists and some keys in Kudu's cells, defaults
 * in the catalog, and keys in the journal.
 */
public final class ValueCodec {
  private ValueCodec() {}

  public static byte[] encode(DataType type, @Nullable Object value) {
    Output out = new Output(false);
    out.put(type, value);
    return out.bytes();
  }

  /** Bytes that are equal just when the keys are, as GROUP BY compares them. */
  public static byte[] encodeKey(List<Column> columns, List<? extends @Nullable Object> values) {
    Output out = new Output(true);
    for (int i = 0; i < columns.size(); i++) {
      out.put(columns.get(i).type(), values.get(i));
    }
    return out.bytes();
  }

  /** Reads one value, and moves past it. */
  public static @Nullable Object decode(DataType type, ByteBuffer in) {
    if (in.get() == 0) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> in.get() != 0;
      case TINYINT, SMALLINT, INT, DATE -> in.getInt();
      case BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ -> in.getLong();
      case FLOAT -> in.getFloat();
      case DOUBLE -> in.getDouble();
      case DECIMAL -> new BigDecimal(new BigInteger(sized(in)), type.scale());
      case STRING, JSON -> new String(sized(in), StandardCharsets.UTF_8);
      case BINARY -> ByteBuffer.wrap(sized(in));
      case UUID -> new UUID(in.getLong(), in.getLong());
      case LIST -> {
        List<@Nullable Object> items = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
          items.add(decode(type.itemType(), in));
        }
        yield items;
      }
    };
  }

  private static byte[] sized(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }

  private static final class Output {
    private final boolean asKey;
    private ByteBuffer buffer = ByteBuffer.allocate(32);

    Output(boolean asKey) {
      this.asKey = asKey;
    }

    void put(DataType type, @Nullable Object value) {
      reserve(17);
      buffer.put((byte) (value == null ? 0 : 1));
      if (value == null) {
        return;
      }
      switch (type.kind()) {
        case BOOLEAN -> buffer.put((byte) ((Boolean) value ? 1 : 0));
        case TINYINT, SMALLINT, INT, DATE -> buffer.putInt((Integer) value);
        case BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ -> buffer.putLong((Long) value);
        // Adding zero turns -0.0 into 0.0, and these bits are the same for every NaN.
        case FLOAT -> buffer.putInt(Float.floatToIntBits((Float) value + (asKey ? 0f : -0f)));
        case DOUBLE -> buffer.putLong(Double.doubleToLongBits((Double) value + (asKey ? 0d : -0d)));
        case DECIMAL ->
            putSized(((BigDecimal) value).setScale(type.scale()).unscaledValue().toByteArray());
        case STRING, JSON, BINARY -> putSized(Values.bytes(value));
        case UUID -> buffer.put(Values.bytes(value));
        case LIST -> {
          buffer.putInt(((List<?>) value).size());
          ((List<?>) value).forEach(item -> put(type.itemType(), item));
        }
      }
    }

    byte[] bytes() {
      return Arrays.copyOf(buffer.array(), buffer.position());
    }

    private void putSized(byte[] bytes) {
      reserve(Integer.BYTES + bytes.length);
      buffer.putInt(bytes.length).put(bytes);
    }

    private void reserve(int more) {
      if (buffer.remaining() < more) {
        buffer = ByteBuffer.allocate(2 * buffer.position() + more).put(buffer.flip());
      }
    }
  }
}
