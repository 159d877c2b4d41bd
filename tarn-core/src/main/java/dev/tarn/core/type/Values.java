package dev.tarn.core.type;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Single values, for defaults, bounds, filters and messages. Rows travel in vectors instead.
 *
 * <p>Each type has one Java form: {@code Boolean}; {@code Integer} for TINYINT, SMALLINT, INT and
 * DATE (days since 1970); {@code Long} for BIGINT, TIME and the timestamps (microseconds); {@code
 * Float}; {@code Double}; {@code BigDecimal} at the type's scale; {@code String} for STRING and
 * JSON; {@code ByteBuffer}; {@code UUID}; and a {@code List} of these, which may hold nulls.
 */
public final class Values {
  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

  private Values() {}

  /** Orders two values of a type other than a list as queries do: by bytes, and NaN last. */
  public static int compare(DataType type, Object left, Object right) {
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.compare((Boolean) left, (Boolean) right);
      case TINYINT, SMALLINT, INT, DATE, BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ ->
          Long.compare(((Number) left).longValue(), ((Number) right).longValue());
      // Adding zero turns -0.0 into 0.0, which it equals in SQL.
      case FLOAT, DOUBLE ->
          Double.compare(((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
      case DECIMAL -> ((BigDecimal) left).compareTo((BigDecimal) right);
      case STRING, JSON, BINARY, UUID -> Arrays.compareUnsigned(bytes(left), bytes(right));
      case LIST -> throw new IllegalArgumentException("Lists have no order");
    };
  }

  /** The bytes of a text, binary or UUID value. */
  public static byte[] bytes(Object value) {
    if (value instanceof UUID uuid) {
      return ByteBuffer.allocate(16)
          .putLong(uuid.getMostSignificantBits())
          .putLong(uuid.getLeastSignificantBits())
          .array();
    }
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    return ((String) value).getBytes(StandardCharsets.UTF_8);
  }

  /** An instant as a value of a timestamp type. */
  public static long micros(Instant instant) {
    return instant.getEpochSecond() * MICROS_PER_SECOND + instant.getNano() / 1000;
  }

  public static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  /** Whether a value is the time 24:00:00, which SQL has and Java and Iceberg lack. */
  public static boolean isEndOfDay(DataType type, @Nullable Object value) {
    return type.kind() == DataType.Kind.TIME
        && value instanceof Long time
        && time == MICROS_PER_DAY;
  }

  /** The value as a SQL literal, which a cast to its type reads back unchanged. */
  public static String literal(DataType type, @Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    return switch (type.kind()) {
      case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT -> value.toString();
      case DECIMAL -> ((BigDecimal) value).toPlainString();
      case FLOAT, DOUBLE, STRING, JSON, UUID -> quote(value.toString());
      case BINARY -> quote(HexFormat.of().withPrefix("\\x").formatHex(bytes(value)));
      case DATE -> quote(date((Integer) value));
      case TIME -> quote(time((Long) value));
      case TIMESTAMP -> quote(timestamp((Long) value, ""));
      case TIMESTAMPTZ -> quote(timestamp((Long) value, "+00"));
      case LIST ->
          ((List<?>) value)
              .stream()
                  .map(item -> literal(type.itemType(), item))
                  .collect(joining(", ", "[", "]"));
    };
  }

  /** Text as a SQL string literal. */
  public static String quote(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  private static String date(long days) {
    if (Math.abs(days) == Integer.MAX_VALUE) {
      return infinity(days);
    }
    String text = LocalDate.ofEpochDay(days).toString();
    return text.startsWith("+") ? text.substring(1) : text;
  }

  private static String timestamp(long micros, String offset) {
    if (micros == Long.MAX_VALUE || micros == -Long.MAX_VALUE) {
      return infinity(micros);
    }
    return date(Math.floorDiv(micros, MICROS_PER_DAY))
        + " "
        + time(Math.floorMod(micros, MICROS_PER_DAY))
        + offset;
  }

  // As in DuckDB, the infinities are the largest counts.
  private static String infinity(long count) {
    return count > 0 ? "infinity" : "-infinity";
  }

  private static String time(long micros) {
    long seconds = micros / MICROS_PER_SECOND;
    long fraction = micros % MICROS_PER_SECOND;
    return String.format(
            Locale.ROOT, "%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60)
        + (fraction == 0 ? "" : String.format(Locale.ROOT, ".%06d", fraction));
  }
}
