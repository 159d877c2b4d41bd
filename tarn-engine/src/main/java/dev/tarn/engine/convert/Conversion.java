package dev.tarn.engine.convert;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import dev.tarn.duckdb.DuckTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;

/**
 * Brings a query's columns to the types of a table's. A value that does not fit fails the
 * statement. One that fits after rounding is rounded, as SQL prescribes, and then reported.
 *
 * <p>The query yields the converted columns, and after them a text column for each that can go
 * wrong, which holds the original value in just the rows where it did.
 */
public final class Conversion {
  private static final int LONGEST_SHOWN = 80;

  private final List<Column> targets;
  private final List<Column> columns = new ArrayList<>();
  private final List<Check> checks = new ArrayList<>();
  private final String sql;

  /** Takes one target for each of the source's columns. */
  public Conversion(SourceQuery source, List<Column> targets) {
    this.targets = targets;
    List<String> values = new ArrayList<>();
    List<String> originals = new ArrayList<>();
    for (int i = 0; i < targets.size(); i++) {
      DataType type = targets.get(i).type();
      String from = source.types().get(i);
      String value = "source" + i;
      if (from.equals(DuckTypes.name(type))) {
        values.add(select(DuckTypes.cast(value, type), type));
      } else {
        values.add(select(attempt(value, type), type));
        originals.add(originalIfChanged(value, from, type));
        checks.add(new Check(i));
      }
    }
    originals.forEach(original -> values.add(select(original, DataType.STRING)));
    sql =
        "SELECT "
            + String.join(", ", values)
            + " FROM ("
            + source.sql()
            + ") AS source"
            + IntStream.range(0, targets.size())
                .mapToObj(i -> "source" + i)
                .collect(joining(", ", "(", ")"));
  }

  public String sql() {
    return sql;
  }

  /** The columns of {@link #sql}. */
  public List<Column> columns() {
    return List.copyOf(columns);
  }

  /** Throws if a value in this batch of {@link #columns} does not fit, and notes any rounding. */
  public void check(List<FieldVector> batch) {
    for (int i = 0; i < checks.size(); i++) {
      checks.get(i).inspect(batch, batch.get(targets.size() + i));
    }
  }

  /** A sentence for each column in which values were rounded. */
  public List<String> roundings() {
    return checks.stream().filter(check -> check.rounded > 0).map(Check::describe).toList();
  }

  private String select(String expression, DataType type) {
    String name = "converted" + columns.size();
    columns.add(Column.optional(columns.size() + 1, name, type));
    return expression + " AS " + name;
  }

  /** NULL if the cast fails. TRY_CAST would blank only the bad items of a list. */
  private static String attempt(String value, DataType type) {
    if (type.kind() == DataType.Kind.LIST) {
      return "TRY(" + DuckTypes.cast(value, type) + ")";
    }
    String cast = "TRY_CAST(" + value + " AS " + DuckTypes.name(type) + ")";
    // Text such as '1e999' is cast to infinity without complaint.
    return type.isFloatingPoint()
        ? String.format(
            "CASE WHEN isinf(%s) AND CAST(%s AS VARCHAR) NOT ILIKE '%%inf%%' THEN NULL ELSE %1$s END",
            cast, value)
        : cast;
  }

  private static String originalIfChanged(String value, String from, DataType type) {
    String text = DuckTypes.cast(value, DataType.STRING);
    return "CASE WHEN "
        + attempt(value, type)
        + " IS NULL"
        + (from.equals("JSON") ? " AND " + text + " <> 'null'" : "")
        + Losses.condition(value, from, type).map(lost -> " OR (" + lost + ")").orElse("")
        + " THEN "
        + text
        + " END";
  }

  private static String shown(String value) {
    return value.length() <= LONGEST_SHOWN ? value : value.substring(0, LONGEST_SHOWN) + "...";
  }

  /** Watches one column. */
  private final class Check {
    private final int position;
    private final Column target;
    private long rounded;
    private String example = "";

    Check(int position) {
      this.position = position;
      this.target = targets.get(position);
    }

    void inspect(List<FieldVector> batch, FieldVector originals) {
      if (originals.getNullCount() == originals.getValueCount()) {
        return;
      }
      FieldVector values = batch.get(position);
      for (int row = 0; row < originals.getValueCount(); row++) {
        if (!originals.isNull(row) && (values.isNull(row) || rounded++ == 0)) {
          String original = String.valueOf(Vectors.get(DataType.STRING, originals, row));
          Object value = Vectors.get(target.type(), values, row);
          if (value == null) {
            throw unfit(original);
          }
          example = shown(original) + " became " + shown(Values.literal(target.type(), value));
        }
      }
    }

    String describe() {
      return String.format(
          Locale.ROOT,
          "%,d %s rounded to fit column %s (%s): %s",
          rounded,
          rounded == 1 ? "value was" : "values were",
          target.name(),
          target.type(),
          example);
    }

    private TarnException unfit(String original) {
      DataType type = target.type();
      boolean numeric =
          type.isWholeNumber() || type.isFloatingPoint() || type.kind() == DataType.Kind.DECIMAL;
      if (numeric && original.strip().matches("[-+]?[\\d.]+([eE][-+]?\\d+)?")) {
        return new TarnException(
            ErrorCode.VALUE_OUT_OF_RANGE,
            "%s is out of range for column %s (%s): correct the value, or widen the column",
            shown(original),
            target.name(),
            type);
      }
      return new TarnException(
          ErrorCode.INVALID_VALUE,
          "Cannot convert %s to %s for column %s: correct the value, or convert it in the statement",
          Values.quote(shown(original)),
          type,
          target.name());
    }
  }
}
