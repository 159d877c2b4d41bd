package dev.tarn.server.postgres.type;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tarn.engine.text.Cells;
import dev.tarn.engine.text.JsonValues;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Writes values as PostgreSQL prints them. They come in the form that {@link Rows#value} gives. */
final class TextValues {
  private static final Pattern NEEDS_QUOTES = Pattern.compile("(?i)^$|^null$|[\\s{},\"\\\\]");

  private static final JsonFactory JSON = new JsonFactory();

  private final ZoneId zone;
  private final JsonValues json;

  TextValues(ZoneId zone) {
    this.zone = zone;
    this.json = new JsonValues(new Cells(zone));
  }

  String text(WireType type, Object value) {
    if (!type.isArray()) {
      return text(type.scalar(), value);
    }
    StringJoiner array = new StringJoiner(",", "{", "}");
    for (Object item : (List<?>) value) {
      array.add(item == null ? "NULL" : quoted(text(type.scalar(), item)));
    }
    return array.toString();
  }

  String text(PgType type, Object value) {
    if (value instanceof String text) {
      return type == PgType.INTERVAL ? Interval.parse(text).text() : text;
    }
    if (type == PgType.JSON || value instanceof List || value instanceof Map) {
      return json(value);
    }
    if (value instanceof Number number) {
      return number(number);
    }
    if (value instanceof Boolean truth) {
      return truth ? "t" : "f";
    }
    if (value instanceof byte[] bytes) {
      return "\\x" + HexFormat.of().formatHex(bytes);
    }
    return temporal(value);
  }

  private String json(Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator generator = JSON.createGenerator(text)) {
      json.write(generator, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private String temporal(Object value) {
    if (value instanceof OffsetDateTime instant) {
      OffsetDateTime local = instant.atZoneSameInstant(zone).toOffsetDateTime();
      return date(
          local.toLocalDate(), " " + clock(local.toLocalTime()) + offset(local.getOffset()));
    }
    if (value instanceof LocalDateTime time) {
      return date(time.toLocalDate(), " " + clock(time.toLocalTime()));
    }
    if (value instanceof LocalDate date) {
      return date(date, "");
    }
    if (value instanceof OffsetTime time) {
      return clock(time.toLocalTime()) + offset(time.getOffset());
    }
    return value instanceof LocalTime time ? clock(time) : value.toString();
  }

  private static String date(LocalDate date, String time) {
    int year = date.getYear();
    return padded(year > 0 ? year : 1 - year, 4)
        + ("-" + padded(date.getMonthValue(), 2))
        + ("-" + padded(date.getDayOfMonth(), 2))
        + time
        + (year > 0 ? "" : " BC");
  }

  private static String clock(LocalTime time) {
    return clock(time.toNanoOfDay() / 1000);
  }

  static String clock(long micros) {
    long seconds = micros / 1_000_000;
    String whole =
        padded(seconds / 3600, 2)
            + ":"
            + padded(seconds / 60 % 60, 2)
            + ":"
            + padded(seconds % 60, 2);
    long fraction = micros % 1_000_000;
    if (fraction == 0) {
      return whole;
    }
    int digits = 6;
    for (; fraction % 10 == 0; fraction /= 10) {
      digits--;
    }
    return whole + "." + padded(fraction, digits);
  }

  private static String offset(ZoneOffset offset) {
    if (offset.getTotalSeconds() == 0) {
      return "+00";
    }
    return offset.getTotalSeconds() % 3600 == 0 ? offset.getId().substring(0, 3) : offset.getId();
  }

  private static String padded(long number, int width) {
    String digits = Long.toString(number);
    return digits.length() >= width ? digits : "0".repeat(width - digits.length()) + digits;
  }

  // Jackson finds the shortest digits that read back, which Java 17 itself does not always.
  static String number(Number number) {
    if (number instanceof Double value) {
      return floating(NumberOutput.toString(value, true), 15);
    }
    if (number instanceof Float value) {
      return floating(NumberOutput.toString(value, true), 6);
    }
    return number instanceof BigDecimal decimal ? decimal.toPlainString() : number.toString();
  }

  private static String floating(String text, int firstExponent) {
    boolean plain = text.indexOf('E') < 0;
    if (plain && (text.length() <= firstExponent || !text.contains("."))) {
      return text.endsWith(".0") ? text.substring(0, text.length() - 2) : text;
    }
    BigDecimal value = new BigDecimal(text).stripTrailingZeros();
    int exponent = value.precision() - value.scale() - 1;
    if (exponent >= -4 && exponent < firstExponent) {
      return value.toPlainString();
    }
    return value.scaleByPowerOfTen(-exponent).toPlainString()
        + (exponent < 0 ? "e-" : "e+")
        + padded(Math.abs(exponent), 2);
  }

  private static String quoted(String item) {
    return NEEDS_QUOTES.matcher(item).find()
        ? '"' + item.replace("\\", "\\\\").replace("\"", "\\\"") + '"'
        : item;
  }
}
