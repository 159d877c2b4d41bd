package dev.tarn.engine.relation;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.scan.Scan;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.duckdb.DuckTypes;
import java.util.List;
import java.util.function.Predicate;

/**
 * Spares a scan that is fetched the columns that nothing reads. DuckDB does that itself for files.
 */
public final class Projection {
  private Projection() {}

  /** SQL for a scan, in which the columns that are not needed may read as NULL. */
  public static String select(
      Snapshot snapshot, Scan scan, List<Column> columns, Predicate<Column> needed) {
    List<Column> fetched = columns.stream().filter(needed).toList();
    if (!scan.hasFetchedParts() || fetched.equals(columns)) {
      return snapshot.select(scan, columns);
    }
    return columns.stream()
        .map(
            column ->
                (fetched.contains(column) ? "" : DuckTypes.cast("NULL", column.type()) + " AS ")
                    + Names.quote(column.name()))
        .collect(joining(", ", "SELECT ", " FROM (" + snapshot.select(scan, fetched) + ")"));
  }
}
