package dev.tarn.engine.convert;

import dev.tarn.duckdb.ResultColumn;
import java.util.List;

/**
 * A query whose rows are bound for a table.
 *
 * @param types of its columns, as DuckDB spells them
 */
public record SourceQuery(String sql, List<String> types) {
  public static SourceQuery of(String sql, List<ResultColumn> columns) {
    return new SourceQuery(sql, columns.stream().map(ResultColumn::type).toList());
  }
}
