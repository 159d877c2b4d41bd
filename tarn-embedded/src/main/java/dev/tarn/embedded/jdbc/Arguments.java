package dev.tarn.embedded.jdbc;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.type.Values;
import dev.tarn.engine.text.Cells;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.Date;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Java's values as SQL constants of the same type. */
final class Arguments {
  private static final Map<Class<?>, String> TYPES =
      Map.of(
          Boolean.class, "BOOLEAN",
          Byte.class, "TINYINT",
          Short.class, "SMALLINT",
          Integer.class, "INTEGER",
          Long.class, "BIGINT",
          Float.class, "FLOAT",
          Double.class, "DOUBLE",
          UUID.class, "UUID");
  private static final Cells IN_UTC = new Cells(ZoneOffset.UTC);

  private Arguments() {}

  static String sql(@Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    String type = TYPES.get(value.getClass());
    if (type != null) {
      return cast(value.toString(), type);
    }
    if (value instanceof CharSequence || value instanceof Character || value instanceof Enum) {
      return Values.quote(value.toString());
    }
    if (value instanceof BigDecimal || value instanceof BigInteger) {
      // Without its point, a whole BigDecimal would be an INTEGER, and overflow.
      String digits = IN_UTC.text(value);
      return value instanceof BigDecimal && digits.matches("-?\\d{1,38}") ? digits + "." : digits;
    }
    if (value instanceof byte[] bytes) {
      return cast(HexFormat.of().withPrefix("\\x").formatHex(bytes), "BLOB");
    }
    if (value instanceof Collection<?> items) {
      return items.stream().map(Arguments::sql).collect(joining(", ", "[", "]"));
    }
    if (value.getClass().isArray()) {
      int length = java.lang.reflect.Array.getLength(value);
      return sql(
          IntStream.range(0, length).mapToObj(i -> java.lang.reflect.Array.get(value, i)).toList());
    }
    return value instanceof Array array ? sql(items(array)) : temporal(value);
  }

  /** What the clocks of a calendar's zone show at an instant. */
  @SuppressWarnings("JavaUtilDate")
  static LocalDateTime inZone(java.util.Date value, Calendar calendar) {
    Instant instant =
        value instanceof Timestamp exact
            ? exact.toInstant()
            : Instant.ofEpochMilli(value.getTime());
    return LocalDateTime.ofInstant(instant, calendar.getTimeZone().toZoneId());
  }

  private static String temporal(Object value) {
    Object time = modern(value);
    if (time instanceof LocalDate) {
      return cast(IN_UTC.text(time), "DATE");
    }
    if (time instanceof LocalTime || time instanceof OffsetTime) {
      return cast(IN_UTC.text(time), time instanceof LocalTime ? "TIME" : "TIMETZ");
    }
    if (time instanceof LocalDateTime || time instanceof OffsetDateTime) {
      return cast(
          IN_UTC.text(time),
          time instanceof LocalDateTime ? "TIMESTAMP" : "TIMESTAMP WITH TIME ZONE");
    }
    if (time instanceof Duration duration) {
      return cast(TimeUnit.MICROSECONDS.convert(duration) + " microseconds", "INTERVAL");
    }
    throw new TarnException(
        ErrorCode.NOT_SUPPORTED,
        "A parameter cannot be a %s: give it as a String",
        value.getClass().getName());
  }

  @SuppressWarnings("JavaUtilDate") // Time.toLocalTime drops the milliseconds.
  private static Object modern(Object value) {
    if (value instanceof Timestamp timestamp) {
      return timestamp.toLocalDateTime();
    }
    if (value instanceof Date date) {
      return date.toLocalDate();
    }
    if (value instanceof Time time) {
      return time.toLocalTime().withNano(Math.floorMod(time.getTime(), 1000) * 1_000_000);
    }
    if (value instanceof Instant instant) {
      return instant.atOffset(ZoneOffset.UTC);
    }
    return value instanceof ZonedDateTime zoned ? zoned.toOffsetDateTime() : value;
  }

  private static Object items(Array array) {
    try {
      return array.getArray();
    } catch (SQLException e) {
      throw new TarnException(
          ErrorCode.INVALID_VALUE, e, "The array cannot be read: %s", e.getMessage());
    }
  }

  private static String cast(String text, String type) {
    return "CAST(" + Values.quote(text) + " AS " + type + ")";
  }
}
