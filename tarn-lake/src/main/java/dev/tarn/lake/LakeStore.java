package dev.tarn.lake;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.CacheStatistics;
import dev.tarn.core.store.Documents;
import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.QueryLog;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.DefinitionRules;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.task.Cluster;
import dev.tarn.core.task.Daemons;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.lake.catalog.Catalog;
import dev.tarn.lake.commit.SnapshotCommit;
import dev.tarn.lake.foreign.ForeignTables;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.StorageAddress;
import dev.tarn.lake.io.WarehouseFiles;
import dev.tarn.lake.state.Lazy;
import dev.tarn.lake.state.LogPolicy;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.Tuning;
import dev.tarn.lake.state.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The embedded store: Iceberg tables in a folder or an object store, and their catalog. */
public final class LakeStore implements Store {

  // No query could reach a table in one of these.
  private static final Set<String> RESERVED_SCHEMAS =
      Set.of("sys", "pg_catalog", "information_schema", "_tarn");

  private final Warehouse warehouse;
  private final Catalog catalog;
  private final Supplier<ForeignTables> foreign;
  private final @Nullable DuckDb ownDuck;
  private final TableHandles handles;
  private final Housekeeping housekeeping;
  private final ExecutorService upkeepThread =
      Executors.newSingleThreadExecutor(Daemons.named("tarn-upkeep"));
  private boolean closed;
  private volatile Function<Table, Optional<TableWriter>> relay = table -> Optional.empty();

  private LakeStore(
      Path root,
      DuckDb duck,
      @Nullable DuckDb ownDuck,
      Tuning tuning,
      Settings settings,
      @Nullable Cluster cluster) {
    StorageAddress address = StorageAddress.of(root, settings, Catalog.isShared(settings));
    WarehouseFiles files = new WarehouseFiles(address, root);
    LogPolicy logPolicy = LogPolicy.of(files, settings);
    this.catalog = Catalog.open(files, settings);
    this.ownDuck = ownDuck;
    this.warehouse = new Warehouse(root, tuning, files, catalog, logPolicy, cluster, duck);
    this.foreign = new Lazy<>(() -> new ForeignTables(warehouse));
    Executor background = Objects.requireNonNullElse(tuning.background(), upkeepThread);
    this.handles =
        new TableHandles(
            warehouse, loader -> new LakeTable(loader, background, table -> relay.apply(table)));
    this.housekeeping = new Housekeeping(warehouse, handles);
    if (tuning.background() == null) {
      housekeeping.start();
    }
  }

  /** Opens a warehouse without settings, and creates it if need be. */
  public static LakeStore open(Path warehouse) {
    Path root = prepare(warehouse);
    DuckDb duck = DuckDb.open(Warehouse.tempFolder(root));
    return new LakeStore(root, duck, duck, Tuning.defaults(), Settings.NONE, null);
  }

  /**
   * Opens a warehouse with the process's DuckDB, which must stay open until the store is closed.
   */
  public static LakeStore open(Path warehouse, DuckDb duck) {
    return open(warehouse, duck, Tuning.defaults());
  }

  public static LakeStore open(Path warehouse, DuckDb duck, Tuning tuning) {
    return open(warehouse, duck, tuning, Settings.NONE, null);
  }

  /** Opens the catalog and storage that the settings name. Closing the store closes the cluster. */
  public static LakeStore open(
      Path warehouse, DuckDb duck, Tuning tuning, Settings settings, @Nullable Cluster cluster) {
    return new LakeStore(prepare(warehouse), duck, null, tuning, settings, cluster);
  }

  private static Path prepare(Path warehouse) {
    Disk.createFolder(warehouse);
    try {
      return warehouse.toRealPath();
    } catch (IOException e) {
      throw Disk.failure("open", warehouse, e);
    }
  }

  /** Lets another process stand in as the writer of the tables for which this gives one. */
  public void relayWritersThrough(Function<Table, Optional<TableWriter>> relay) {
    this.relay = relay;
  }

  @Override
  public List<String> schemas() {
    return catalog.schemas();
  }

  @Override
  public void createSchema(String schema) {
    catalog.createSchema(usable(Names.fold(schema)));
  }

  @Override
  public void dropSchema(String schema) {
    catalog.dropSchema(Names.fold(schema));
  }

  @Override
  public List<Table> tables() {
    List<Table> tables = new ArrayList<>();
    Map<TableName, Catalog.Entry> others = new HashMap<>();
    catalog
        .tables()
        .forEach(
            (name, entry) ->
                handles
                    .of(name, entry)
                    .ifPresentOrElse(tables::add, () -> others.put(name, entry)));
    if (!others.isEmpty()) {
      tables.addAll(foreign.get().openAll(others));
      tables.sort(Comparator.comparing(Table::name));
    }
    return tables;
  }

  @Override
  public List<Table> ownTables() {
    return catalog.ownTables().entrySet().stream()
        .<Table>flatMap(entry -> handles.of(entry.getKey(), entry.getValue()).stream())
        .toList();
  }

  @Override
  public Optional<Table> table(TableName name) {
    return catalog
        .table(name)
        .map(
            entry ->
                handles
                    .of(name, entry)
                    .map(Table.class::cast)
                    .orElseGet(() -> foreign.get().open(name, entry)));
  }

  @Override
  public Table create(TableName name, TableDefinition definition) {
    LakeTable table = draft(name, definition);
    try {
      handles.register(table);
      return table;
    } catch (TarnException e) {
      table.discardDraft();
      throw e;
    }
  }

  @Override
  public TableWriter createOnCommit(TableName name, TableDefinition definition) {
    LakeTable table = draft(name, definition);
    try {
      table.beginWriting();
    } catch (RuntimeException e) {
      table.discardDraft();
      throw e;
    }
    return new LakeWriter(table, () -> handles.register(table));
  }

  @Override
  public void drop(TableName name) {
    Table found =
        table(name)
            .orElseThrow(
                () -> new TarnException(ErrorCode.TABLE_NOT_FOUND, "There is no table %s", name));
    if (!(found instanceof LakeTable table)) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "Another engine made table %s, so Tarn only reads it: drop it there",
          name);
    }
    table.editor().open();
    try {
      catalog.unregister(name, table.editor().loader().folder());
    } catch (RuntimeException e) {
      table.editor().close();
      throw e;
    }
    handles.release(table);
    housekeeping.removeDroppedTables();
  }

  @Override
  public List<PlainView> plainViews() {
    return catalog.plainViews().all();
  }

  @Override
  public void putPlainView(PlainView view) {
    catalog.plainViews().put(view);
  }

  @Override
  public void dropPlainView(TableName name) {
    catalog.plainViews().drop(name);
  }

  @Override
  public long catalogVersion() {
    return catalog.version();
  }

  @Override
  public Documents documents() {
    return catalog.documents();
  }

  @Override
  public ErrorLog errors() {
    return catalog.errors();
  }

  @Override
  public QueryLog queries() {
    return catalog.queries();
  }

  @Override
  public List<CacheStatistics> caches() {
    return Stream.concat(
            Stream.of(warehouse.deletes().statistics()),
            warehouse.files().cacheStatistics().stream())
        .toList();
  }

  /** Does at once what the store's timer does. */
  void tick() {
    housekeeping.tick();
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    housekeeping.stop();
    try (ownDuck;
        warehouse) {
      try {
        handles.finishAll();
      } finally {
        upkeepThread.shutdown();
        housekeeping.removeDroppedTables();
      }
    }
  }

  private LakeTable draft(TableName name, TableDefinition definition) {
    usable(name.schema());
    catalog.requireFree(name);
    TableDefinition checked = DefinitionRules.check(name, definition);
    TableLoader loader = TableLoader.ofNew(name, warehouse);
    try {
      SnapshotCommit.first(loader, checked);
    } catch (RuntimeException e) {
      try {
        loader.folder().deleteAll();
      } catch (TarnException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    }
    return handles.draft(loader);
  }

  @CanIgnoreReturnValue
  private static String usable(String schema) {
    if (RESERVED_SCHEMAS.contains(schema)) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "The schema %s is Tarn's own: choose another name", schema);
    }
    return schema;
  }
}
