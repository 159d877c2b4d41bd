package dev.tarn.engine.system;

import static dev.tarn.engine.context.Outcome.row;
import static dev.tarn.engine.system.SystemTable.time;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.engine.account.Accounts;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.relation.SystemTables;
import dev.tarn.engine.statement.ObjectKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables of the {@code sys} schema. */
public final class SystemCatalog {
  private final StatementContext context;
  private final Store store;
  private final QueryHistory history;
  private final Map<String, SystemTable> tables = new TreeMap<>();
  private final Supplier<CatalogTables> catalogTables;
  private boolean reading;
  private boolean readingCatalog;

  public SystemCatalog(
      StatementContext context,
      QueryHistory history,
      Supplier<Accounts> accounts,
      Supplier<CatalogTables> catalogTables) {
    this.catalogTables = catalogTables;
    this.context = context;
    this.store = context.store();
    this.history = history;
    define(
        "tables",
        "name STRING, kind STRING, storage STRING, row_count BIGINT, size_bytes BIGINT,"
            + " file_count BIGINT, version BIGINT",
        this::tables);
    define(
        "columns",
        "table_name STRING, column_name STRING, data_type STRING, position INT, nullable BOOLEAN,"
            + " primary_key BOOLEAN, default_value STRING",
        this::columns);
    define(
        "files",
        "table_name STRING, content STRING, path STRING, partition STRING, bucket INT,"
            + " record_count BIGINT, size_bytes BIGINT, referenced_data_file STRING",
        () ->
            store.tables().stream()
                .flatMap(
                    table -> unlessUnreadable(table, SystemCatalog::files).orElseGet(Stream::of)));
    define(
        "snapshots",
        "table_name STRING, version BIGINT, committed_at TIMESTAMPTZ, operation STRING",
        () ->
            store.tables().stream()
                .flatMap(
                    table ->
                        unlessUnreadable(table, SystemCatalog::snapshots).orElseGet(Stream::of)));
    define(
        "errors",
        "table_name STRING, source STRING, line BIGINT, code STRING, message STRING,"
            + " record STRING, recorded_at TIMESTAMPTZ",
        this::errors);
    define(
        "queries",
        "started_at TIMESTAMPTZ, sql STRING, elapsed_ms DOUBLE, view_name STRING,"
            + " row_count BIGINT, error_code STRING, schema_name STRING",
        this::queries);
    define(
        "caches",
        "name STRING, hits BIGINT, misses BIGINT, entries BIGINT, size_bytes BIGINT, max_bytes BIGINT",
        this::caches);
    define(
        "users",
        "name STRING, role STRING, created_at TIMESTAMPTZ",
        () ->
            accounts.get().all().stream()
                .map(user -> row(user.name(), user.role().word(), time(user.createdAt()))));
    tables.put("views", ViewTables.views(context.views(), history));
    tables.put("view_ranges", ViewTables.ranges(context.views()));
  }

  public Inventory inventory() {
    return new Inventory(context, this);
  }

  public Optional<SystemTables.Contents> read(TableName name) {
    if (name.schema().equals(SystemTables.SCHEMA)) {
      return read(name.name());
    }
    // A view over pg_attribute would be described to fill pg_attribute.
    if (readingCatalog) {
      return Optional.empty();
    }
    readingCatalog = true;
    try {
      return catalogTables.get().read(name, inventory());
    } finally {
      readingCatalog = false;
    }
  }

  private Optional<SystemTables.Contents> read(String name) {
    SystemTable table = tables.get(name);
    if (table == null) {
      return Optional.empty();
    }
    if (reading) {
      // sys.columns is describing a view over a system table, perhaps over sys.columns itself.
      return Optional.of(new SystemTables.Contents(table.columns(), List.of()));
    }
    reading = true;
    try {
      return Optional.of(table.read());
    } finally {
      reading = false;
    }
  }

  /** Every table and view, the system's own too, in order of name. */
  public List<TableName> names() {
    Stream<TableName> system =
        tables.keySet().stream().map(name -> new TableName(SystemTables.SCHEMA, name));
    return Stream.concat(userNames(), system).sorted().toList();
  }

  /** The columns of any table or view. */
  List<ColumnDescription> describe(TableName name) {
    SystemTable system = name.schema().equals(SystemTables.SCHEMA) ? tables.get(name.name()) : null;
    if (system != null) {
      return ColumnDescription.of(new TableSchema(system.columns(), List.of()));
    }
    return switch (context.existingKind(name)) {
      case TABLE -> ColumnDescription.of(context.stored(name).definition().schema());
      case ANALYTICAL_VIEW ->
          context.views().columns(name).stream().map(ColumnDescription::of).toList();
      case VIEW -> describeQuery("SELECT * FROM " + name.quoted());
    };
  }

  List<ColumnDescription> describeQuery(String sql) {
    return context.columnsOf(sql).stream().map(ColumnDescription::of).toList();
  }

  /** The names of the columns of a table or view; none for a view whose table is gone. */
  public List<String> columnNames(TableName name) {
    return describeIfValid(name).stream().map(ColumnDescription::name).toList();
  }

  private Stream<TableName> userNames() {
    return Stream.concat(
        store.tables().stream().map(Table::name), store.plainViews().stream().map(PlainView::name));
  }

  private void define(String name, String columns, Supplier<Stream<List<@Nullable Object>>> rows) {
    tables.put(name, SystemTable.of(columns, rows));
  }

  List<ColumnDescription> describeIfValid(TableName name) {
    try {
      return describe(name);
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.CANCELLED
          || context.store().table(name).filter(table -> !table.isForeign()).isPresent()) {
        throw failure;
      }
      return List.of();
    }
  }

  private Stream<List<@Nullable Object>> tables() {
    return Stream.concat(
        store.tables().stream().map(SystemCatalog::summary),
        store.plainViews().stream()
            .map(view -> row(view.name().toString(), "view", null, null, null, null, null)));
  }

  private static List<@Nullable Object> summary(Table table) {
    return unlessUnreadable(table, SystemCatalog::counted)
        .orElseGet(
            () ->
                row(
                    table.name().toString(),
                    kind(table),
                    table.isForeign() ? "ICEBERG" : "KUDU",
                    null,
                    null,
                    null,
                    null));
  }

  /**
   * Another system's table may be gone or out of reach, and one such table must not hide all
   * others.
   */
  static <T> Optional<T> unlessUnreadable(Table table, Function<Table, T> reader) {
    try {
      return Optional.of(reader.apply(table));
    } catch (TarnException failure) {
      boolean droppedInKudu =
          failure.code() == ErrorCode.TABLE_NOT_FOUND
              && !table.isForeign()
              && KuduProperties.isInCluster(table.definition());
      if (!table.isForeign() && !droppedInKudu) {
        throw failure;
      }
      return Optional.empty();
    }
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

  private Stream<List<@Nullable Object>> columns() {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (TableName name : userNames().sorted().toList()) {
      int position = 0;
      for (ColumnDescription column : describeIfValid(name)) {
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

  private static Stream<List<@Nullable Object>> files(Table table) {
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

  private static Stream<List<@Nullable Object>> snapshots(Table table) {
    String name = table.name().toString();
    return table.history().stream()
        .map(entry -> row(name, entry.version(), time(entry.committedAt()), entry.operation()));
  }

  private Stream<List<@Nullable Object>> caches() {
    return store.caches().stream()
        .map(
            cache ->
                row(
                    cache.name(),
                    cache.hits(),
                    cache.misses(),
                    cache.entries(),
                    cache.sizeBytes(),
                    cache.maxBytes()));
  }

  private Stream<List<@Nullable Object>> errors() {
    return store.errors().records().stream()
        .map(
            error ->
                row(
                    error.table(),
                    error.source(),
                    error.line(),
                    error.code(),
                    error.message(),
                    error.record(),
                    time(error.at())));
  }

  private Stream<List<@Nullable Object>> queries() {
    return history.log().entries().stream()
        .map(
            query ->
                row(
                    time(query.startedAt()),
                    query.sql(),
                    query.elapsedMillis(),
                    query.views().isEmpty()
                        ? null
                        : query.views().values().stream().sorted().collect(joining(", ")),
                    query.rowCount(),
                    query.errorCode(),
                    query.schema()));
  }
}
