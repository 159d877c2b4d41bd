package dev.tarn.server.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.core.type.Values;
import dev.tarn.server.postgres.protocol.Message;
import dev.tarn.server.postgres.protocol.SqlState;
import io.netty.buffer.ByteBuf;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's binary forms. Reading gives text, so that values are checked in one place. */
final class BinaryValues {
  private static final LocalDateTime EPOCH = LocalDateTime.of(2000, 1, 1, 0, 0);
  private static final long EPOCH_DAY = EPOCH.toLocalDate().toEpochDay();
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final TextValues IN_UTC = new TextValues(ZoneOffset.UTC);

  private BinaryValues() {}

  static void write(WireType type, Object value, TextValues texts, ByteBuf out) {
    if (!type.isArray()) {
      write(type.scalar(), value, texts, out);
      return;
    }
    List<?> items = (List<?>) value;
    out.writeInt(items.isEmpty() ? 0 : 1);
    out.writeInt(items.stream().anyMatch(Objects::isNull) ? 1 : 0).writeInt(type.scalar().oid());
    if (!items.isEmpty()) {
      out.writeInt(items.size()).writeInt(1);
    }
    for (Object item : items) {
      int start = out.writeInt(-1).writerIndex();
      if (item != null) {
        write(type.scalar(), item, texts, out);
        out.setInt(start - 4, out.writerIndex() - start);
      }
    }
  }

  private static void write(PgType type, Object value, TextValues texts, ByteBuf out) {
    switch (type) {
      case BOOL -> out.writeBoolean((Boolean) value);
      case INT2 -> out.writeShort(((Number) value).intValue());
      case INT4 -> out.writeInt(((Number) value).intValue());
      case INT8 -> out.writeLong(((Number) value).longValue());
      case FLOAT4 -> out.writeFloat(((Number) value).floatValue());
      case FLOAT8 -> out.writeDouble(((Number) value).doubleValue());
      case NUMERIC -> Numerics.write(texts.text(type, value), out);
      case BYTEA -> out.writeBytes((byte[]) value);
      case UUID -> out.writeBytes(Values.bytes(value));
      case DATE -> out.writeInt(days(value));
      case TIME ->
          out.writeLong(
              value instanceof LocalTime time ? time.toNanoOfDay() / 1000 : MICROS_PER_DAY);
      case TIMETZ -> {
        OffsetTime time = (OffsetTime) value;
        out.writeLong(time.toLocalTime().toNanoOfDay() / 1000);
        out.writeInt(-time.getOffset().getTotalSeconds());
      }
      case TIMESTAMP, TIMESTAMPTZ -> out.writeLong(micros(value));
      case INTERVAL -> {
        Interval interval = Interval.parse((String) value);
        out.writeLong(interval.micros()).writeInt(interval.days()).writeInt(interval.months());
      }
      default -> out.writeCharSequence(texts.text(type, value), UTF_8);
    }
  }

  private static int days(Object value) {
    if (value instanceof LocalDate date) {
      return Math.toIntExact(date.toEpochDay() - EPOCH_DAY);
    }
    return value.equals("infinity") ? Integer.MAX_VALUE : Integer.MIN_VALUE;
  }

  private static long micros(Object value) {
    if (value instanceof OffsetDateTime time) {
      return micros(time.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime());
    }
    if (value instanceof LocalDateTime time) {
      long days = time.toLocalDate().toEpochDay() - EPOCH_DAY;
      return Math.addExact(
          Math.multiplyExact(days, MICROS_PER_DAY), time.toLocalTime().toNanoOfDay() / 1000);
    }
    return value.equals("infinity") ? Long.MAX_VALUE : Long.MIN_VALUE;
  }

  static String readScalar(PgType type, byte[] bytes) {
    return whole(type, bytes, in -> read(type, in));
  }

  static List<@Nullable String> readArray(PgType type, byte[] bytes) {
    return whole(type, bytes, in -> items(type, in));
  }

  private static <T> T whole(PgType type, byte[] bytes, Function<ByteBuffer, T> reader) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    try {
      T value = reader.apply(in);
      if (!in.hasRemaining()) {
        return value;
      }
    } catch (BufferUnderflowException | IllegalArgumentException | DateTimeException malformed) {
      // Reported below, like bytes that are left over.
    }
    throw SqlState.BAD_BINARY_VALUE.failure(
        "These %d bytes are not the binary form of %s", bytes.length, type.sqlName());
  }

  private static List<@Nullable String> items(PgType type, ByteBuffer in) {
    int dimensions = in.getInt();
    var unusedFlags = in.getInt();
    PgType itemType = WireType.withOid(in.getInt()).map(WireType::scalar).orElse(type);
    List<@Nullable String> items = new ArrayList<>();
    if (dimensions == 0) {
      return items;
    }
    if (dimensions != 1) {
      throw ArrayText.tooManyDimensions();
    }
    int count = in.getInt();
    var unusedLowerBound = in.getInt();
    for (int i = 0; i < count; i++) {
      int length = in.getInt();
      items.add(length == -1 ? null : readScalar(itemType, take(in, length)));
    }
    return items;
  }

  private static String read(PgType type, ByteBuffer in) {
    return switch (type) {
      case BOOL -> Boolean.toString(in.get() != 0);
      case INT2 -> Short.toString(in.getShort());
      case INT4 -> Integer.toString(in.getInt());
      case OID -> Integer.toUnsignedString(in.getInt());
      case INT8 -> Long.toString(in.getLong());
      case FLOAT4 -> TextValues.number(in.getFloat());
      case FLOAT8 -> TextValues.number(in.getDouble());
      case NUMERIC -> Numerics.read(in);
      case BYTEA -> IN_UTC.text(type, take(in, in.remaining()));
      case UUID -> new UUID(in.getLong(), in.getLong()).toString();
      case DATE -> date(in.getInt());
      case TIME -> TextValues.clock(in.getLong());
      case TIMETZ ->
          TextValues.clock(in.getLong())
              + ZoneOffset.ofTotalSeconds(-in.getInt()).getId().replace("Z", "+00");
      case TIMESTAMP, TIMESTAMPTZ -> timestamp(type, in.getLong());
      case INTERVAL ->
          in.getLong() + " microseconds " + in.getInt() + " days " + in.getInt() + " months";
      case JSONB -> in.get() == 1 ? read(PgType.JSON, in) : "an unknown version of jsonb";
      case TEXT, JSON, CHAR, NAME, BPCHAR, VARCHAR -> {
        byte[] text = take(in, in.remaining());
        yield Message.text(text, 0, text.length);
      }
    };
  }

  private static String date(int days) {
    if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
      return days > 0 ? "infinity" : "-infinity";
    }
    return IN_UTC.text(PgType.DATE, LocalDate.ofEpochDay(EPOCH_DAY + days));
  }

  private static String timestamp(PgType type, long micros) {
    if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
      return micros > 0 ? "infinity" : "-infinity";
    }
    LocalDateTime time = EPOCH.plus(micros, ChronoUnit.MICROS);
    return IN_UTC.text(type, type == PgType.TIMESTAMP ? time : time.atOffset(ZoneOffset.UTC));
  }

  private static byte[] take(ByteBuffer in, int length) {
    if (length < 0 || length > in.remaining()) {
      throw new BufferUnderflowException();
    }
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
