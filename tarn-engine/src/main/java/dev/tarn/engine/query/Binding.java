package dev.tarn.engine.query;

import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.ResultColumn;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** What a name means to one query. */
sealed interface Binding {
  TableName name();

  /**
   * Rows of a table's version, which can be pruned.
   *
   * @param label what EXPLAIN calls it
   * @param wrap turns the query for the scanned rows into the one that the name stands for
   */
  record Scanned(
      TableName name,
      TableName label,
      TableVersion version,
      List<Column> columns,
      UnaryOperator<String> wrap)
      implements Binding {}

  /** Rows that are worked out when the query is about to run. */
  record Computed(TableName name, List<ResultColumn> columns, Supplier<String> rows)
      implements Binding {}

  /** A query over other names. */
  record Derived(TableName name, List<String> columnNames, String sql, Set<TableName> reads)
      implements Binding {}
}
