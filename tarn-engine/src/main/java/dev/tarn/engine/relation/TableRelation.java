package dev.tarn.engine.relation;

import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.relation.Relation.Delta;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** A table's own rows. */
public final class TableRelation implements Relation {
  private final Snapshot snapshot;
  private final Table table;
  private final TableVersion version;
  private final List<Column> columns;
  private final Predicate<String> needed;
  private final Map<Long, Optional<Changes>> changes = new HashMap<>();

  public TableRelation(Snapshot snapshot, Table table) {
    this(snapshot, table, column -> true);
  }

  private TableRelation(Snapshot snapshot, Table table, Predicate<String> needed) {
    this.needed = needed;
    this.snapshot = snapshot;
    this.table = table;
    this.version = snapshot.version(table);
    this.columns = version.definition().schema().columns();
  }

  public static List<ResultColumn> resultColumns(List<Column> columns) {
    return columns.stream().map(column -> ResultColumn.of(column.name(), column.type())).toList();
  }

  @Override
  public Table table() {
    return table;
  }

  @Override
  public long version() {
    return version.number();
  }

  @Override
  public String mark(long number) {
    return version.mark(number);
  }

  @Override
  public List<ResultColumn> columns() {
    return resultColumns(columns);
  }

  @Override
  public List<String> key() {
    return version.definition().schema().primaryKey();
  }

  @Override
  public long rowCount() {
    return version.estimatedRowCount();
  }

  @Override
  public Relation narrowedTo(Predicate<String> columnNames) {
    return new TableRelation(snapshot, table, columnNames);
  }

  @Override
  public String rows() {
    return select(version.scan(Filter.ALL));
  }

  @Override
  public Optional<String> rowsAt(long earlier) {
    return snapshot.version(table, earlier).map(then -> select(then.scan(Filter.ALL)));
  }

  @Override
  public Optional<Delta> changesSince(long earlier) {
    return changes
        .computeIfAbsent(earlier, this::readChanges)
        .map(
            since ->
                new Delta(
                    since.added().rowCount(),
                    since.removed().rowCount(),
                    () -> selectChanged(since.added()),
                    () -> selectChanged(since.removed())));
  }

  private Optional<Changes> readChanges(long earlier) {
    if (earlier >= version.number()) {
      // A view may have been refreshed since this version was opened.
      return earlier == version.number() ? Optional.of(Changes.NONE) : Optional.empty();
    }
    return version.changesSince(earlier);
  }

  private String selectChanged(Scan scan) {
    List<Column> read = columns.stream().filter(this::isNeeded).toList();
    return select(snapshot.runsHere() ? version.gather(scan, read) : scan);
  }

  private String select(Scan scan) {
    return Projection.select(snapshot, scan, columns, this::isNeeded);
  }

  private boolean isNeeded(Column column) {
    return needed.test(column.name());
  }
}
