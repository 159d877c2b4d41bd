package dev.tarn.live.database;

import dev.tarn.core.type.DataType;
import dev.tarn.ingest.convert.ColumnSurvey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The columns and the key that a table's events would show, for a table that has no row to show
 * them. A column of a rare type is left out, and comes with the first row.
 */
public record Shape(Map<String, DataType> columns, List<String> key) {
  private static final Pattern DIGITS = Pattern.compile("\\((\\d{1,4})(?:, ?(-?\\d{1,4}))?\\)");

  /**
   * Empty if the key is in doubt.
   *
   * @param rows each column's name, type, place in the primary key or 0, and whether a unique index
   *     has it, which a connector may take for the key
   */
  static Optional<Shape> of(List<List<String>> rows, Function<String, Optional<DataType>> types) {
    Map<String, DataType> columns = new LinkedHashMap<>();
    Map<Integer, String> key = new TreeMap<>();
    for (List<String> row : rows) {
      types.apply(row.get(1)).ifPresent(type -> columns.put(row.get(0), type));
      key.put(Integer.parseInt(row.get(2)), row.get(0));
    }
    key.remove(0);
    boolean sure =
        key.isEmpty()
            ? rows.stream().allMatch(row -> row.get(3).equals("0"))
            : columns.keySet().containsAll(key.values());
    return sure && !columns.isEmpty()
        ? Optional.of(new Shape(columns, List.copyOf(key.values())))
        : Optional.empty();
  }

  /** The column type for the likes of {@code numeric(12,2)}. */
  static DataType decimal(String type) {
    Matcher digits = DIGITS.matcher(type);
    return digits.find()
        ? ColumnSurvey.decimalType(
            Integer.parseInt(digits.group(1)),
            Integer.parseInt(Objects.toString(digits.group(2), "0")))
        : ColumnSurvey.ANY_DECIMAL;
  }

  /** Debezium counts milliseconds where a timestamp has at most three decimals. */
  static DataType timestamp(String type, int usualDecimals) {
    Matcher digits = DIGITS.matcher(type);
    return (digits.find() ? Integer.parseInt(digits.group(1)) : usualDecimals) <= 3
        ? DataType.temporal(DataType.Kind.TIMESTAMP, 3)
        : DataType.TIMESTAMP;
  }

  static String withoutDigits(String type) {
    return DIGITS.matcher(type).replaceFirst("");
  }
}
