package dev.tarn.engine.aggregate;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What matters about a numeric type to the aggregates over it. */
public record NumberType(String name, boolean exact, int scale) {
  private static final Pattern WHOLE =
      Pattern.compile("U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)");
  private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\(\\d+,(\\d+)\\)");

  /** Empty for a type that is no number. */
  public static Optional<NumberType> of(String type) {
    Matcher decimal = DECIMAL.matcher(type);
    if (decimal.matches()) {
      return Optional.of(new NumberType(type, true, Integer.parseInt(decimal.group(1))));
    }
    boolean whole = WHOLE.matcher(type).matches();
    return whole || type.equals("FLOAT") || type.equals("DOUBLE")
        ? Optional.of(new NumberType(type, whole, 0))
        : Optional.empty();
  }

  /** A column type that holds any sum of these. */
  String storedSum() {
    return exact ? "DECIMAL(38," + scale + ")" : "DOUBLE";
  }

  /** The type of DuckDB's own sum. */
  String sum() {
    return WHOLE.matcher(name).matches() ? "HUGEINT" : storedSum();
  }

  /** The argument type of the overload of avg that DuckDB picks. */
  String averaged() {
    return switch (name) {
      case "TINYINT", "UTINYINT", "USMALLINT", "UINTEGER" -> "BIGINT";
      case "UBIGINT", "UHUGEINT" -> "HUGEINT";
      default -> name;
    };
  }
}
