package dev.tarn.engine.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.relation.TableRelation;
import java.util.List;
import java.util.Locale;

/** Reads every value of a table's version, and holds its rows to its definition. */
final class TableCheck {
  private TableCheck() {}

  /** Says what was verified, or throws what is wrong. */
  static String run(DuckConnection connection, Snapshot snapshot, Table table) {
    TableRelation relation = new TableRelation(snapshot, table);
    String rows = "(" + relation.rows() + ")";
    List<Column> columns = snapshot.version(table).definition().schema().columns();
    // Statistics could answer a count, but not a hash.
    String totals =
        columns.stream()
            .map(column -> Names.quote(column.name()))
            .map(name -> "count(" + name + "), bit_xor(hash(" + name + "))")
            .collect(joining(", ", "SELECT count(*), ", " FROM " + rows));
    long count;
    try (Rows row = connection.query(totals)) {
      row.next();
      count = (Long) requireNonNull(row.value(0));
      for (int i = 0; i < columns.size(); i++) {
        long nulls = count - (Long) requireNonNull(row.value(1 + 2 * i));
        if (nulls > 0 && !columns.get(i).nullable()) {
          throw new TarnException(
              ErrorCode.DATA_DAMAGED,
              "%s is NOT NULL, but is NULL in %,d rows",
              columns.get(i).name(),
              nulls);
        }
      }
    }
    if (count != relation.rowCount()) {
      throw new TarnException(
          ErrorCode.DATA_DAMAGED,
          "its files hold %,d rows, but its metadata counts %,d",
          count,
          relation.rowCount());
    }
    if (!relation.key().isEmpty()) {
      requireUnique(connection, rows, relation.key());
    }
    return String.format(
        Locale.ROOT, "%,d rows read%s", count, relation.key().isEmpty() ? "" : ", keys unique");
  }

  private static void requireUnique(DuckConnection connection, String rows, List<String> key) {
    String columns = key.stream().map(Names::quote).collect(joining(", "));
    Object repeated =
        connection.value(
            String.format(
                Locale.ROOT,
                "SELECT row(%1$s)::VARCHAR FROM %2$s GROUP BY %1$s HAVING count(*) > 1 LIMIT 1",
                columns,
                rows));
    if (repeated != null) {
      throw new TarnException(ErrorCode.DATA_DAMAGED, "more than one row has the key %s", repeated);
    }
  }
}
