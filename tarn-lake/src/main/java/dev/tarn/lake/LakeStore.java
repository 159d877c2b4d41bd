package dev.tarn.lake;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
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
import dev.tarn.duckdb.DuckDb;
import dev.tarn.lake.catalog.Catalog;
import dev.tarn.lake.commit.SnapshotCommit;
import dev.tarn.lake.deletes.DeleteCache;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.io.Workers;
import dev.tarn.lake.rows.ScanReader;
import dev.tarn.lake.state.Manifests;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.Tuning;
import dev.tarn.lake.state.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The embedded store: Iceberg tables in a folder, listed in a SQLite catalog. */
public final class LakeStore implements Store {
  private static final Logger LOG = LoggerFactory.getLogger(LakeStore.class);

  private final Warehouse warehouse;
  private final Catalog catalog;
  private final @Nullable DuckDb ownDuck;
  private final Map<TableName, LakeTable> open = new ConcurrentHashMap<>();

  // Held while a table gets its handle: a second one would have an index and upkeep of its own.
  private final Object newHandles = new Object();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Workers.daemons("tarn-timer"));
  private final ExecutorService upkeepThread =
      Executors.newSingleThreadExecutor(Workers.daemons("tarn-upkeep"));
  private final Executor background;
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile Function<Table, Optional<TableWriter>> relay = table -> Optional.empty();

  @SuppressWarnings("FutureReturnValueIgnored") // The tick reports its own failures.
  private LakeStore(Path root, DuckDb duck, @Nullable DuckDb ownDuck, Tuning tuning) {
    ScanReader reader = new ScanReader(duck);
    this.catalog = new Catalog(root.resolve("catalog.db"));
    this.ownDuck = ownDuck;
    this.warehouse =
        new Warehouse(
            root,
            tuning,
            catalog,
            reader,
            new DeleteCache(reader, tuning.deleteCacheBytes()),
            new Manifests(),
            new AtomicLong(tuning.indexHeapBytes()));
    this.background = Objects.requireNonNullElse(tuning.background(), upkeepThread);
    if (tuning.background() == null) {
      timer.scheduleWithFixedDelay(this::tick, 1, 1, TimeUnit.SECONDS);
    }
  }

  /** Opens a warehouse, and creates it if need be. */
  public static LakeStore open(Path warehouse) {
    Path root = prepare(warehouse);
    DuckDb duck = DuckDb.open(Warehouse.tempFolder(root));
    return new LakeStore(root, duck, duck, Tuning.defaults());
  }

  /**
   * Opens a warehouse with the process's DuckDB, which must stay open until the store is closed.
   */
  public static LakeStore open(Path warehouse, DuckDb duck) {
    return open(warehouse, duck, Tuning.defaults());
  }

  public static LakeStore open(Path warehouse, DuckDb duck, Tuning tuning) {
    return new LakeStore(prepare(warehouse), duck, null, tuning);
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
    catalog.createSchema(Names.fold(schema));
  }

  @Override
  public void dropSchema(String schema) {
    catalog.dropSchema(Names.fold(schema));
  }

  @Override
  public List<Table> tables() {
    return catalog.tables().entrySet().stream()
        .<Table>flatMap(entry -> handle(entry.getKey(), entry.getValue()).stream())
        .toList();
  }

  @Override
  public Optional<Table> table(TableName name) {
    return catalog.location(name).flatMap(location -> handle(name, location));
  }

  @Override
  public Table create(TableName name, TableDefinition definition) {
    LakeTable table = draft(name, definition);
    try {
      register(table);
      return table;
    } catch (TarnException e) {
      table.discardDraft();
      throw e;
    }
  }

  @Override
  public TableWriter createOnCommit(TableName name, TableDefinition definition) {
    LakeTable table = draft(name, definition);
    table.editor().open();

    return new LakeWriter(table, () -> register(table));
  }

  @Override
  public void drop(TableName name) {
    LakeTable table =
        catalog
            .location(name)
            .flatMap(location -> handle(name, location))
            .orElseThrow(
                () -> new TarnException(ErrorCode.TABLE_NOT_FOUND, "There is no table %s", name));
    table.editor().open();
    try {
      catalog.unregister(name, table.id());
    } catch (RuntimeException e) {
      table.editor().close();
      throw e;
    }
    open.remove(name, table);
    table.release();
    removeDroppedTables();
  }

  @Override
  public List<PlainView> plainViews() {
    return catalog.plainViews();
  }

  @Override
  public void putPlainView(PlainView view) {
    catalog.putPlainView(view);
  }

  @Override
  public void dropPlainView(TableName name) {
    catalog.dropPlainView(name);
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
    return List.of(warehouse.deletes().statistics());
  }

  /** Does the upkeep that time brings due. The store's timer calls this every second. */
  synchronized void tick() {
    if (closed.get()) {
      return;
    }
    try {
      catalog.retention().renew();
      removeDroppedTables();
    } catch (TarnException e) {
      LOG.warn("Cannot renew leases or remove dropped tables", e);
    }
    open.values().stream()
        .filter(table -> table.editor().loader().isLoaded())
        .forEach(table -> table.upkeep().poke());
  }

  @Override
  public synchronized void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    timer.shutdown();
    RuntimeException failure = null;
    try (ownDuck;
        catalog) {
      for (LakeTable table : open.values()) {
        try {
          table.upkeep().finish();
        } catch (RuntimeException e) {
          // The other tables' logs still deserve their checkpoint.
          failure = e;
        }
        table.release();
      }
      upkeepThread.shutdown();
      removeDroppedTables();
    }
    if (failure != null) {
      throw failure;
    }
  }

  private LakeTable draft(TableName name, TableDefinition definition) {
    catalog.requireFree(name);
    TableDefinition checked = DefinitionRules.check(name, definition);
    TableLoader loader = TableLoader.ofNew(name, warehouse);
    try {
      SnapshotCommit.first(loader, checked);
    } catch (RuntimeException e) {
      Disk.delete(loader.folder().root());
      throw e;
    }
    return newHandle(loader);
  }

  private LakeTable newHandle(TableLoader loader) {
    return new LakeTable(loader, background, table -> relay.apply(table));
  }

  /** Empty for a table that another engine created in the catalog. */
  private Optional<LakeTable> handle(TableName name, String location) {
    LakeTable known = open.get(name);
    if (known != null && location.contains(known.id())) {
      return Optional.of(known);
    }
    Optional<TableFolder> folder =
        TableFolder.nameOf(location).map(id -> new TableFolder(warehouse.tables(), id));
    synchronized (newHandles) {
      return folder.map(
          found ->
              open.compute(
                  name,
                  (unused, current) ->
                      current != null && current.id().equals(found.name())
                          ? current
                          : newHandle(TableLoader.ofExisting(name, found, warehouse))));
    }
  }

  private void register(LakeTable table) {
    synchronized (newHandles) {
      table.editor().loader().register();
      open.put(table.name(), table);
    }
  }

  private void removeDroppedTables() {
    for (String id : catalog.retention().removableTables()) {
      Disk.delete(warehouse.tables().resolve(id));
      catalog.retention().forgetRemovedTable(id);
    }
  }
}
