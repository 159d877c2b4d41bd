package dev.tarn.engine.convert;

import dev.tarn.core.type.DataType;
import dev.tarn.duckdb.DuckTypes;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SQL conditions that hold when a cast succeeds but changes a value. */
final class Losses {
  private static final Pattern WHOLE =
      Pattern.compile("U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|BOOLEAN");
  private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\(\\d+, ?(\\d+)\\)");
  private static final String TEXT = "VARCHAR";
  private static final String BELOW_MICROSECOND = "\\.\\d{6}\\d*[1-9]";
  private static final String UTC_OFFSET = ":[\\d.]+ ?[-+][0:]*[1-9]";

  private Losses() {}

  /** Empty when no value of the source type can change. */
  static Optional<String> condition(String value, String from, DataType to) {
    String cast = "TRY_CAST(" + value + " AS " + DuckTypes.name(to) + ")";
    return switch (to.kind()) {
      case TINYINT, SMALLINT, INT, BIGINT, DECIMAL -> lostDigits(value, from, cast, to.scale());
      case BOOLEAN -> Optional.of(asDouble(value) + " NOT IN (0, 1)");
      case FLOAT -> Optional.of(cast + " = 0 AND " + asDouble(value) + " <> 0");
      case DATE -> Optional.of("TRY_CAST(" + value + " AS TIMESTAMP) <> " + cast);
      case TIME, TIMESTAMP -> lostInText(value, from, BELOW_MICROSECOND + "|" + UTC_OFFSET);
      case TIMESTAMPTZ -> lostInText(value, from, BELOW_MICROSECOND);
      case LIST -> lostInItems(value, from, to.itemType());
      case DOUBLE, STRING, BINARY, UUID, JSON -> Optional.empty();
    };
  }

  private static Optional<String> lostDigits(String value, String from, String cast, int scale) {
    if (WHOLE.matcher(from).matches()) {
      return Optional.empty();
    }
    Matcher decimal = DECIMAL.matcher(from);
    if (decimal.matches()) {
      return Integer.parseInt(decimal.group(1)) <= scale
          ? Optional.empty()
          : Optional.of(value + " <> trunc(" + value + ", " + scale + ")");
    }
    // A floating-point number's last digits are noise, and rounding them away loses nothing.
    String differs =
        String.format(
            Locale.ROOT,
            "abs(%1$s - %2$s) > abs(%1$s) * %3$s",
            asDouble(value),
            asDouble(cast),
            from.equals("FLOAT") ? "1e-6" : "1e-14");
    return Optional.of(
        from.equals(TEXT)
            ? differs + " OR " + matches(value, "\\.\\d{" + scale + "}\\d*[1-9]\\d*\\s*$")
            : differs);
  }

  private static Optional<String> lostInText(String value, String from, String pattern) {
    return from.equals(TEXT) || from.endsWith("_NS")
        ? Optional.of(matches(value, pattern))
        : Optional.empty();
  }

  private static Optional<String> lostInItems(String value, String from, DataType itemType) {
    boolean isList = from.endsWith("[]");
    String items = isList ? value : "TRY_CAST(" + value + " AS VARCHAR[])";
    return condition("item", isList ? from.substring(0, from.length() - 2) : TEXT, itemType)
        .map(lost -> "len(list_filter(" + items + ", lambda item: " + lost + ")) > 0");
  }

  private static String asDouble(String value) {
    return "TRY_CAST(" + value + " AS DOUBLE)";
  }

  private static String matches(String value, String pattern) {
    return "regexp_matches(CAST(" + value + " AS VARCHAR), '" + pattern + "')";
  }
}
