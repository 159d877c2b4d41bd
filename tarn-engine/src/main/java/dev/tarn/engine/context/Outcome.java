package dev.tarn.engine.context;

import dev.tarn.core.type.DataType;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a statement gives back.
 *
 * @param views the names of the views that answer a query, by their tables' ids
 */
public record Outcome(@Nullable Rows rows, OptionalLong changedRows, Map<String, String> views) {
  public static final Outcome DONE = new Outcome(null, OptionalLong.empty(), Map.of());

  public static Outcome changed(long rows) {
    return new Outcome(null, OptionalLong.of(rows), Map.of());
  }

  public static Outcome of(Rows rows, Map<String, String> views) {
    return new Outcome(rows, OptionalLong.empty(), views);
  }

  /** Rows whose cells are in the form that {@link Rows#value} gives. */
  public static Outcome of(List<ResultColumn> columns, List<List<@Nullable Object>> rows) {
    return of(new ListedRows(columns, rows.iterator()), Map.of());
  }

  /** Rows of text. */
  public static Outcome text(List<String> names, Stream<List<@Nullable Object>> rows) {
    return of(
        names.stream().map(name -> ResultColumn.of(name, DataType.STRING)).toList(), rows.toList());
  }

  public static List<@Nullable Object> row(@Nullable Object... cells) {
    return Arrays.asList(cells);
  }
}
