package dev.tarn.engine.view;

import dev.tarn.core.share.PortableScan;
import dev.tarn.core.table.Column;
import dev.tarn.core.task.TaskContext;
import dev.tarn.core.type.Values;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.ScanBinder;
import dev.tarn.duckdb.TaskDuck;
import java.util.List;
import java.util.function.BiFunction;

/**
 * A query that a task can run.
 *
 * @param scans the tables that the SQL names
 */
record TaskQuery(String sql, String timeZone, List<NamedScan> scans) {
  record NamedScan(String name, List<Column> columns, PortableScan scan) {}

  <R> R run(TaskContext context, BiFunction<DuckConnection, ScanBinder, R> work) {
    try (DuckConnection connection = TaskDuck.of(context).connect();
        ScanBinder binder = connection.scans()) {
      connection.execute("SET TimeZone = " + Values.quote(timeZone));
      for (NamedScan named : scans) {
        define(
            connection, named.name(), binder.select(named.scan().open(context), named.columns()));
      }
      return work.apply(connection, binder);
    }
  }

  static void define(DuckConnection connection, String name, String query) {
    connection.execute("CREATE TEMP VIEW " + name + " AS " + query);
  }
}
