package dev.tarn.engine.system;

import dev.tarn.core.store.QueryLog;
import dev.tarn.core.store.Store;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.account.Accounts;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.relation.SystemTables;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Finds the tables of the {@code sys} schema, and of a protocol's own catalog, for one session. */
public final class SystemCatalog {
  private final Map<String, SystemTable> tables = new TreeMap<>();
  private final Inventory inventory;
  private final Supplier<CatalogTables> catalogTables;
  private boolean reading;
  private boolean readingCatalog;

  /** {@code visible} tells the entries of the history that the session may see. */
  public SystemCatalog(
      StatementContext context,
      QueryHistory history,
      Predicate<QueryLog.Entry> visible,
      Supplier<Accounts> accounts,
      Supplier<CatalogTables> catalogTables) {
    this.catalogTables = catalogTables;
    this.inventory = new Inventory(context, tables);
    Store store = context.store();
    tables.put("tables", StorageTables.tables(store));
    tables.put("columns", StorageTables.columns(inventory));
    tables.put("files", StorageTables.files(store));
    tables.put("snapshots", StorageTables.snapshots(store));
    tables.put("views", ViewTables.views(context.views(), history));
    tables.put("view_ranges", ViewTables.ranges(context.views()));
    tables.put("queries", ActivityTables.queries(history, visible));
    tables.put("errors", ActivityTables.errors(store));
    tables.put("caches", ActivityTables.caches(store));
    tables.put("users", ActivityTables.users(accounts));
  }

  public Inventory inventory() {
    return inventory;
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
      return catalogTables.get().read(name, inventory);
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
}
