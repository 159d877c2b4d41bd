package dev.tarn.engine.query;

import dev.tarn.core.scan.Changes;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.relation.TableRelation;
import dev.tarn.engine.rollup.StateLayout;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The rows of {@code changes()}: the net difference between two versions of a table. */
final class ChangeFeed {
  private static final String TYPE = "_change_type";

  private ChangeFeed() {}

  static List<ResultColumn> columns(TableSchema schema) {
    return Stream.concat(
            TableRelation.resultColumns(schema.columns()).stream(),
            Stream.of(ResultColumn.of(TYPE, DataType.STRING)))
        .toList();
  }

  static String rows(Snapshot snapshot, TableSchema schema, Changes changes) {
    String added = "(" + snapshot.select(changes.added(), schema.columns()) + ")";
    String removed = "(" + snapshot.select(changes.removed(), schema.columns()) + ")";
    String sameKey =
        schema.hasPrimaryKey() ? StateLayout.sameValues(schema.keyColumns(), "a", "b") : "false";
    return String.format(
        Locale.ROOT,
        """
        WITH came AS (%1$s EXCEPT ALL %2$s), went AS (%2$s EXCEPT ALL %1$s)
        SELECT a.*, CASE WHEN EXISTS (FROM came b WHERE %3$s) THEN 'update_before' ELSE 'delete' END AS %4$s
        FROM went a
        UNION ALL
        SELECT a.*, CASE WHEN EXISTS (FROM went b WHERE %3$s) THEN 'update_after' ELSE 'insert' END
        FROM came a
        """,
        added,
        removed,
        sameKey,
        TYPE);
  }
}
