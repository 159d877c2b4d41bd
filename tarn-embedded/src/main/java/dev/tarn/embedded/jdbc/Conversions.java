package dev.tarn.embedded.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.engine.text.Cells;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.Calendar;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Gives a cell the class that a caller asks for. A number that does not fit is an error. */
final class Conversions {
  private final ZoneId zone;
  private final Cells cells;

  /** An instant has its local time in the session's zone. */
  Conversions(ZoneId zone) {
    this.zone = zone;
    this.cells = new Cells(zone);
  }

  /** {@code calendar} gives the zone for the classes of {@code java.sql}; null is the JVM's. */
  <T> T as(Class<T> type, Object value, @Nullable Calendar calendar) {
    try {
      return type.cast(type.isInstance(value) ? value : convert(type, value, calendar));
    } catch (ArithmeticException e) {
      throw new TarnException(
          ErrorCode.VALUE_OUT_OF_RANGE,
          "%s does not fit in a %s: read it as a BigDecimal",
          value,
          type.getSimpleName());
    } catch (ClassCastException | IllegalArgumentException | DateTimeException e) {
      throw new TarnException(
          ErrorCode.INVALID_VALUE,
          "Cannot read %s as a %s: use getString",
          cells.text(value),
          type.getSimpleName());
    }
  }

  private Object convert(Class<?> type, Object value, @Nullable Calendar calendar) {
    return switch (type.getName()) {
      case "java.lang.String" -> cells.text(value);
      case "java.lang.Boolean" -> truth(value);
      case "java.lang.Byte" -> whole(value).byteValueExact();
      case "java.lang.Short" -> whole(value).shortValueExact();
      case "java.lang.Integer" -> whole(value).intValueExact();
      case "java.lang.Long" -> whole(value).longValueExact();
      case "java.lang.Float" -> narrowed(real(value));
      case "java.lang.Double" -> real(value);
      case "java.math.BigInteger" -> whole(value);
      case "java.math.BigDecimal" -> decimal(value);
      case "java.util.UUID" -> UUID.fromString((String) value);
      case "[B" -> ((String) value).getBytes(UTF_8);
      case "java.time.LocalDate" -> LocalDate.from(temporal(value));
      case "java.time.LocalTime" -> LocalTime.from(temporal(value));
      case "java.time.LocalDateTime" -> local(value);
      case "java.time.Instant" -> instant(value, zone);
      case "java.time.OffsetDateTime" -> instant(value, zone).atOffset(ZoneOffset.UTC);
      case "java.time.ZonedDateTime" -> ZonedDateTime.ofInstant(instant(value, zone), zone);
      default -> legacy(type, value, calendar);
    };
  }

  private Object legacy(Class<?> type, Object value, @Nullable Calendar calendar) {
    if (type == Timestamp.class) {
      return calendar == null && !(value instanceof OffsetDateTime)
          ? Timestamp.valueOf(local(value))
          : Timestamp.from(instant(value, zoneOf(calendar)));
    }
    if (type == Date.class) {
      LocalDate date = LocalDate.from(temporal(value));
      return calendar == null
          ? Date.valueOf(date)
          : new Date(instant(date, zoneOf(calendar)).toEpochMilli());
    }
    if (type == Time.class) {
      LocalDateTime time = LocalTime.from(temporal(value)).atDate(LocalDate.EPOCH);
      return new Time(instant(time, zoneOf(calendar)).toEpochMilli());
    }
    return value;
  }

  private static ZoneId zoneOf(@Nullable Calendar calendar) {
    return calendar == null ? ZoneId.systemDefault() : calendar.getTimeZone().toZoneId();
  }

  private TemporalAccessor temporal(Object value) {
    return value instanceof OffsetDateTime instant
        ? instant.atZoneSameInstant(zone)
        : (TemporalAccessor) value;
  }

  private LocalDateTime local(Object value) {
    return value instanceof LocalDate date
        ? date.atStartOfDay()
        : LocalDateTime.from(temporal(value));
  }

  private Instant instant(Object value, ZoneId ofLocalTimes) {
    return value instanceof OffsetDateTime time
        ? time.toInstant()
        : local(value).atZone(ofLocalTimes).toInstant();
  }

  private boolean truth(Object value) {
    return switch (Names.fold(value.toString())) {
      case "true" -> true;
      case "false" -> false;
      default -> decimal(value).signum() != 0;
    };
  }

  private double real(Object value) {
    return value instanceof Number number ? number.doubleValue() : decimal(value).doubleValue();
  }

  private static float narrowed(double value) {
    if (Float.isInfinite((float) value) && Double.isFinite(value)) {
      throw new ArithmeticException("beyond a float");
    }
    return (float) value;
  }

  private BigInteger whole(Object value) {
    return value instanceof Integer || value instanceof Long
        ? BigInteger.valueOf(((Number) value).longValue())
        : decimal(value).toBigInteger();
  }

  private BigDecimal decimal(Object value) {
    if (value instanceof Boolean truth) {
      return truth ? BigDecimal.ONE : BigDecimal.ZERO;
    }
    return new BigDecimal(cells.text(value).strip());
  }
}
