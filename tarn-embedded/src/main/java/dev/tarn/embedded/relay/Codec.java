package dev.tarn.embedded.relay;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.type.Values;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The arguments and answers of a writer as bytes: values, lists, maps, batches, and the records and
 * enums of the store's contract. Both ends are of one release, and nothing here is stored.
 */
final class Codec {
  private Codec() {}

  static void write(DataOutputStream out, @Nullable Object value) throws IOException {
    if (value == null) {
      out.write('0');
    } else if (value instanceof Boolean truth) {
      out.write(truth ? 'T' : 'F');
    } else if (value instanceof Integer) {
      writeText(out, 'i', value);
    } else if (value instanceof Long) {
      writeText(out, 'l', value);
    } else if (value instanceof Float) {
      writeText(out, 'f', value);
    } else if (value instanceof Double) {
      writeText(out, 'd', value);
    } else if (value instanceof BigDecimal) {
      writeText(out, 'n', value);
    } else if (value instanceof UUID) {
      writeText(out, 'u', value);
    } else if (value instanceof String) {
      writeText(out, 's', value);
    } else if (value instanceof ByteBuffer) {
      out.write('b');
      BatchCodec.writeBytes(out, Values.bytes(value));
    } else if (value instanceof List<?> items) {
      out.write('[');
      out.writeInt(items.size());
      for (Object item : items) {
        write(out, item);
      }
    } else if (value instanceof Map<?, ?> entries) {
      out.write('{');
      out.writeInt(entries.size());
      for (Map.Entry<?, ?> entry : entries.entrySet()) {
        write(out, entry.getKey());
        write(out, entry.getValue());
      }
    } else if (value instanceof Enum<?> constant) {
      writeText(out, 'e', constant.getDeclaringClass().getName());
      out.writeUTF(constant.name());
    } else if (value instanceof Record record) {
      writeRecord(out, record);
    } else {
      ChangeBatch batch = (ChangeBatch) value;
      out.write('B');
      write(out, batch.schema());
      BatchCodec.write(out, batch);
    }
  }

  static @Nullable Object read(DataInputStream in) throws IOException {
    int tag = in.readByte();
    return switch (tag) {
      case '0' -> null;
      case 'T' -> true;
      case 'F' -> false;
      case 'i' -> Integer.valueOf(readText(in));
      case 'l' -> Long.valueOf(readText(in));
      case 'f' -> Float.valueOf(readText(in));
      case 'd' -> Double.valueOf(readText(in));
      case 'n' -> new BigDecimal(readText(in));
      case 'u' -> UUID.fromString(readText(in));
      case 's' -> readText(in);
      case 'b' -> ByteBuffer.wrap(BatchCodec.readBytes(in));
      case '[' -> readList(in);
      case '{' -> readMap(in);
      case 'e' -> readConstant(in);
      case 'r' -> readRecord(in);
      case 'B' -> BatchCodec.read(in, cast(read(in)));
      default -> throw new IOException("Unknown tag " + tag);
    };
  }

  /** A value as the type that the protocol gives it. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  static <T> T cast(@Nullable Object value) {
    return (T) requireNonNull(value);
  }

  private static void writeText(DataOutputStream out, char tag, Object value) throws IOException {
    out.write(tag);
    BatchCodec.writeBytes(out, value.toString().getBytes(StandardCharsets.UTF_8));
  }

  private static String readText(DataInputStream in) throws IOException {
    return new String(BatchCodec.readBytes(in), StandardCharsets.UTF_8);
  }

  private static List<@Nullable Object> readList(DataInputStream in) throws IOException {
    List<@Nullable Object> items = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      items.add(read(in));
    }
    return items;
  }

  private static Map<@Nullable Object, @Nullable Object> readMap(DataInputStream in)
      throws IOException {
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      entries.put(read(in), read(in));
    }
    return entries;
  }

  private static Object readConstant(DataInputStream in) throws IOException {
    Class<?> type = readClass(in);
    String name = in.readUTF();
    return Stream.of(type.getEnumConstants())
        .filter(constant -> ((Enum<?>) constant).name().equals(name))
        .findAny()
        .orElseThrow(() -> new IOException("Unknown constant " + name));
  }

  private static void writeRecord(DataOutputStream out, Record record) throws IOException {
    writeText(out, 'r', record.getClass().getName());
    try {
      for (RecordComponent component : record.getClass().getRecordComponents()) {
        write(out, component.getAccessor().invoke(record));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("Cannot send " + record.getClass(), e);
    }
  }

  private static Object readRecord(DataInputStream in) throws IOException {
    Class<?> type = readClass(in);
    Class<?>[] parts =
        Stream.of(type.getRecordComponents()).map(RecordComponent::getType).toArray(Class[]::new);
    @Nullable Object[] values = new Object[parts.length];
    for (int i = 0; i < parts.length; i++) {
      values[i] = read(in);
    }
    try {
      return type.getDeclaredConstructor(parts).newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new IOException("Cannot make " + type, e);
    }
  }

  // Only plain data is ever made from what the other end names.
  private static Class<?> readClass(DataInputStream in) throws IOException {
    String name = readText(in);
    try {
      if (name.startsWith("dev.tarn.core.") || name.startsWith(Codec.class.getPackageName())) {
        Class<?> type = Class.forName(name, false, Codec.class.getClassLoader());
        if (type.isRecord() || type.isEnum()) {
          return type;
        }
      }
      throw new IOException(name + " is not part of the protocol");
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }
}
