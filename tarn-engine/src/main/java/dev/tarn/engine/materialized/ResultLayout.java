package dev.tarn.engine.materialized;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.duckdb.DuckTypes;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.rollup.StateLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The table of a view that stores its query's finished rows, numbered to keep their order. */
public final class ResultLayout {
  private static final String ROW = StateLayout.PREFIX + "row";

  private final List<ResultColumn> outputs;
  private final List<Column> columns = new ArrayList<>();

  public ResultLayout(List<ResultColumn> outputs) {
    this.outputs = outputs;
    for (ResultColumn output : outputs) {
      String name =
          StateLayout.isPlainName(output.name())
              ? output.name()
              : StateLayout.PREFIX + "column" + columns.size();
      // What no column can hold, such as an interval or a struct, is kept as its text.
      columns.add(
          Column.optional(columns.size() + 1, name, output.storableType().orElse(DataType.STRING)));
    }
    columns.add(Column.optional(columns.size() + 1, ROW, DataType.BIGINT));
  }

  public List<Column> columns() {
    return columns;
  }

  /** With a declared key, the table itself refuses two rows that share it. */
  public TableSchema schema(List<Integer> keyOutputs, boolean declared) {
    Stream<String> key = keyOutputs.stream().map(i -> columns.get(i).name());
    return new TableSchema(columns, (declared ? key : Stream.concat(key, Stream.of(ROW))).toList());
  }

  /** The rows to store. */
  public String write(String query) {
    List<Column> values = columns.subList(0, outputs.size());
    return IntStream.range(0, values.size())
            .mapToObj(this::writeColumn)
            .collect(
                joining(
                    ", ", "SELECT ", ", row_number() OVER () FROM (" + query + "\n) AS result("))
        + StateLayout.list(values)
        + ")";
  }

  private String writeColumn(int index) {
    ResultColumn output = outputs.get(index);
    String value = Names.quote(columns.get(index).name());
    String stored = DuckTypes.cast(value, columns.get(index).type());
    if (output.storableType().isPresent() || !isCastable(output)) {
      return stored;
    }
    // Text can lose something, such as the seconds of an old time zone's offset.
    String refusal =
        "Column "
            + output.name()
            + " of type "
            + output.type()
            + " is stored as text, which would change this value. Select its parts as columns: ";
    return String.format(
        Locale.ROOT,
        "CASE WHEN TRY_CAST(%1$s AS %2$s) IS NOT DISTINCT FROM %3$s THEN %1$s ELSE error(%4$s || %1$s) END",
        stored,
        output.type(),
        value,
        Values.quote(refusal));
  }

  private static boolean isCastable(ResultColumn output) {
    return !output.type().contains("NULL") && !output.type().equals("ENUM");
  }

  /** The query's rows, given what to put in FROM for the stored ones. */
  String read(String stored) {
    return IntStream.range(0, outputs.size())
        .mapToObj(this::readColumn)
        .collect(joining(", ", "SELECT ", " FROM " + stored + " AS v ORDER BY v." + ROW));
  }

  private String readColumn(int index) {
    ResultColumn output = outputs.get(index);
    String value = "v." + Names.quote(columns.get(index).name());
    return (isCastable(output) ? "CAST(" + value + " AS " + output.type() + ")" : value)
        + " AS "
        + Names.quote(output.name());
  }
}
