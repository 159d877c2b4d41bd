package dev.tarn.engine.system;

import static dev.tarn.engine.context.Outcome.row;
import static dev.tarn.engine.system.SystemTable.time;

import dev.tarn.core.store.Store;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.statement.ObjectKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code sys} tables about tables: their columns, files and versions. */
final class StorageTables {
  private StorageTables() {}

  static SystemTable tables(Store store) {
    return new SystemTable(
        "name STRING, kind STRING, storage STRING, row_count BIGINT, size_bytes BIGINT,"
            + " file_count BIGINT, version BIGINT",
        () ->
            Stream.concat(
                store.tables().stream().flatMap(table -> summary(table).stream()),
                store.plainViews().stream().map(view -> uncounted(view.name(), "view", null))));
  }

  static SystemTable columns(Inventory inventory) {
    return new SystemTable(
        "table_name STRING, column_name STRING, data_type STRING, position INT, nullable BOOLEAN,"
            + " primary_key BOOLEAN, default_value STRING",
        () -> columnRows(inventory));
  }

  static SystemTable files(Store store) {
    return new SystemTable(
        "table_name STRING, content STRING, path STRING, partition STRING, bucket INT,"
            + " record_count BIGINT, size_bytes BIGINT, referenced_data_file STRING",
        () -> ofEach(store, StorageTables::fileRows));
  }

  static SystemTable snapshots(Store store) {
    return new SystemTable(
        "table_name STRING, version BIGINT, committed_at TIMESTAMPTZ, operation STRING",
        () -> ofEach(store, StorageTables::snapshotRows));
  }

  private static Stream<List<@Nullable Object>> ofEach(
      Store store, Function<Table, Stream<List<@Nullable Object>>> rows) {
    return store.tables().stream()
        .flatMap(table -> Listed.unlessUnreadable(table, rows).orElseGet(Stream::of));
  }

  private static Optional<List<@Nullable Object>> summary(Table table) {
    return Listed.unlessUnreadable(table, StorageTables::counted).or(() -> unreachable(table));
  }

  // A table that only another system has lost still holds its name here, so users must see it.
  private static Optional<List<@Nullable Object>> unreachable(Table table) {
    return Listed.unlessDropped(
        () ->
            uncounted(
                table.name(),
                kind(table),
                table.isForeign() ? "ICEBERG" : table.definition().storage().name()));
  }

  private static List<@Nullable Object> uncounted(
      TableName name, String kind, @Nullable String storage) {
    return row(name.toString(), kind, storage, null, null, null, null);
  }

  private static List<@Nullable Object> counted(Table table) {
    try (TableVersion version = table.current()) {
      List<StoredFile> files = version.files();
      return row(
          table.name().toString(),
          kind(table),
          version.definition().storage().name(),
          table.isForeign() ? version.estimatedRowCount() : version.rowCount(),
          files.stream().mapToLong(StoredFile::sizeBytes).sum(),
          (long) files.size(),
          version.number());
    }
  }

  private static String kind(Table table) {
    if (table.isForeign()) {
      return "foreign";
    }
    if (StatementContext.kindOf(table) == ObjectKind.ANALYTICAL_VIEW) {
      return "analytical_view";
    }
    return table.definition().schema().hasPrimaryKey() ? "primary_key" : "log";
  }

  private static Stream<List<@Nullable Object>> columnRows(Inventory inventory) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (TableName name : inventory.userNames().sorted().toList()) {
      int position = 0;
      for (ColumnDescription column : inventory.describeIfValid(name)) {
        rows.add(
            row(
                name.toString(),
                column.name(),
                column.type(),
                ++position,
                column.nullable(),
                column.inKey(),
                column.defaultValue()));
      }
    }
    return rows.stream();
  }

  private static Stream<List<@Nullable Object>> fileRows(Table table) {
    try (TableVersion version = table.current()) {
      return version.files().stream()
          .map(
              file ->
                  row(
                      table.name().toString(),
                      Names.fold(file.content().name()),
                      file.path(),
                      file.partition(),
                      file.bucket(),
                      file.recordCount(),
                      file.sizeBytes(),
                      file.referencedDataFile()));
    }
  }

  private static Stream<List<@Nullable Object>> snapshotRows(Table table) {
    String name = table.name().toString();
    return table.history().stream()
        .map(entry -> row(name, entry.version(), time(entry.committedAt()), entry.operation()));
  }
}
