package dev.tarn.engine.text;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text of a value, in the form that a cast to its type reads back. */
public final class Cells {
  private static final Pattern NEEDS_QUOTES =
      Pattern.compile("^$|^\\s|\\s$|[\\[\\]{}(),:='\"\\\\]|^null$", Pattern.CASE_INSENSITIVE);
  private static final DateTimeFormatter OFFSET = DateTimeFormatter.ofPattern("xxxxx", Locale.ROOT);

  private final ZoneId zone;

  public Cells(ZoneId zone) {
    this.zone = zone;
  }

  public String text(Object value) {
    if (value instanceof Number number) {
      return number(number);
    }
    if (value instanceof byte[] bytes) {
      return binary(bytes);
    }
    if (value instanceof List<?> items) {
      return items.stream().map(this::nested).collect(joining(", ", "[", "]"));
    }
    if (value instanceof Map<?, ?> entries) {
      return entries.entrySet().stream()
          .map(entry -> nested(entry.getKey()) + ": " + nested(entry.getValue()))
          .collect(joining(", ", "{", "}"));
    }
    return temporal(value, ' ');
  }

  /** Like {@link #text}, but with timestamps in ISO 8601's form. */
  String isoText(Object value) {
    return value instanceof LocalDateTime || value instanceof OffsetDateTime
        ? temporal(value, 'T')
        : text(value);
  }

  private String temporal(Object value, char separator) {
    if (value instanceof OffsetDateTime instant) {
      OffsetDateTime local = instant.atZoneSameInstant(zone).toOffsetDateTime();
      return temporal(local.toLocalDateTime(), separator)
          + (separator == 'T' ? local.getOffset().getId() : OFFSET.format(local));
    }
    if (value instanceof LocalDateTime timestamp) {
      return temporal(timestamp.toLocalDate(), separator)
          + separator
          + time(timestamp.toLocalTime());
    }
    if (value instanceof LocalDate date && date.getYear() > 9999) {
      return date.toString().substring("+".length());
    }
    if (value instanceof OffsetTime time) {
      return time(time.toLocalTime()) + OFFSET.format(time);
    }
    return value instanceof LocalTime time ? time(time) : value.toString();
  }

  private String nested(@Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    String text = text(value);
    return value instanceof List || value instanceof Map || !NEEDS_QUOTES.matcher(text).find()
        ? text
        : "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }

  private static String time(LocalTime time) {
    return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
  }

  private static String number(Number number) {
    if (number instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    // Jackson finds the shortest digits that read back, which Java 17 itself does not always.
    if (number instanceof Double value) {
      return withFewExponents(NumberOutput.toString(value, true));
    }
    return number instanceof Float value
        ? withFewExponents(NumberOutput.toString(value, true))
        : number.toString();
  }

  /** Java switches to an exponent at ten million, which is too early for sums of money. */
  private static String withFewExponents(String text) {
    int mark = text.indexOf('E');
    if (mark < 0) {
      return text;
    }
    int exponent = Integer.parseInt(text.substring(mark + 1));
    if (exponent < -4 || exponent > 15) {
      return text.replace(".0E", "E").replace("E", exponent < 0 ? "e" : "e+");
    }
    BigDecimal value = new BigDecimal(text).stripTrailingZeros();
    return value.setScale(Math.max(1, value.scale())).toPlainString();
  }

  private static String binary(byte[] bytes) {
    StringBuilder text = new StringBuilder();
    for (byte b : bytes) {
      if (b >= ' ' && b <= '~' && b != '\\' && b != '\'' && b != '"') {
        text.append((char) b);
      } else {
        text.append("\\x").append(HexFormat.of().withUpperCase().toHexDigits(b));
      }
    }
    return text.toString();
  }
}
