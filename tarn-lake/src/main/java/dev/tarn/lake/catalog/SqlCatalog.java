package dev.tarn.lake.catalog;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Documents;
import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.QueryLog;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.TableFolder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.iceberg.TableMetadata;

/** A catalog in a database, laid out as Iceberg's JDBC catalog with Tarn's own tables beside it. */
final class SqlCatalog implements Catalog {
  /** The tables that are the same in every database. */
  static final String OWN_TABLES =
      """
      CREATE TABLE plain_views (
        schema TEXT, name TEXT, sql TEXT, default_schema TEXT, column_names TEXT,
        PRIMARY KEY (schema, name));
      CREATE TABLE documents (kind TEXT, name TEXT, text TEXT NOT NULL, PRIMARY KEY (kind, name));
      CREATE TABLE dropped_tables (table_id TEXT PRIMARY KEY, location TEXT NOT NULL);
      CREATE TABLE pins (
        table_id TEXT, owner TEXT, version BIGINT, PRIMARY KEY (table_id, owner, version));
      CREATE TABLE leases (
        table_id TEXT, holder TEXT, sequence BIGINT, expires_at BIGINT,
        PRIMARY KEY (table_id, holder));
      CREATE TABLE view_hits (table_id TEXT PRIMARY KEY, hits BIGINT);
      """;

  /** The scope of the transactions that change which names are taken. */
  static final String NAMES = "names";

  private final CatalogDatabase target;

  // Reads have a connection of their own, so that they never wait for a commit's sync.
  private final Database reads;
  private final Database durable;
  private final Database unsynced;
  private final Retention retention;
  private final IcebergRows rows;
  private final QueryLog queries;

  SqlCatalog(CatalogDatabase target) {
    target.create();
    this.target = target;

    this.reads = new Database(target, Database.Durability.SYNCED);
    this.durable = new Database(target, Database.Durability.SYNCED);
    this.unsynced = new Database(target, Database.Durability.UNSYNCED);
    this.retention =
        new Retention(new StoredHolds(target, reads, durable, unsynced), target.isShared());
    this.queries = new StoredQueryLog(target, unsynced);
    this.rows = new IcebergRows(target, reads, durable);
    try {
      target.checkFormat(reads);
    } catch (TarnException e) {
      reads.close();
      throw e;
    }
  }

  @Override
  public Retention retention() {
    return retention;
  }

  @Override
  public Documents documents() {
    return new StoredDocuments(reads, durable);
  }

  @Override
  public ErrorLog errors() {
    return new StoredErrorLog(durable);
  }

  @Override
  public QueryLog queries() {
    return queries;
  }

  @Override
  public PlainViews plainViews() {
    return new StoredPlainViews(this, reads, durable);
  }

  @Override
  public long version() {
    return target.version(reads);
  }

  @Override
  public List<String> schemas() {
    return rows.schemas();
  }

  @Override
  public void createSchema(String schema) {
    durable.transaction(
        NAMES,
        () -> {
          if (schemas().contains(schema)) {
            throw NameRules.schemaExists(schema);
          }
          rows.addSchema(schema);
        });
  }

  @Override
  public void dropSchema(String schema) {
    durable.transaction(
        NAMES,
        () -> {
          NameRules.requireDroppable(this, schema);
          rows.removeSchema(schema);
        });
  }

  @Override
  public Map<TableName, Entry> tables() {
    return rows.tables();
  }

  @Override
  public Optional<Entry> table(TableName name) {
    return rows.table(name);
  }

  @Override
  public void register(TableName name, TableFolder folder, String location) {
    change(
        name,
        NAMES,
        entry -> isAt(entry, location),
        () -> {
          requireFree(name);

          if (!rows.add(name, location)) {
            throw NameRules.tableExists(name);
          }
          return true;
        });
  }

  @Override
  public Optional<TableMetadata> commit(
      TableName name,
      TableFolder folder,
      TableMetadata base,
      TableMetadata next,
      BooleanSupplier guard) {
    TableMetadata stored = MetadataFiles.write(folder, base, next);
    String location = stored.metadataFileLocation();

    if (!change(
        name,
        folder.name(),
        entry -> isAt(entry, location),
        () -> guard.getAsBoolean() && rows.swap(name, base.metadataFileLocation(), location))) {
      folder.deleteFile(location);
      return Optional.empty();
    }
    MetadataFiles.removeOld(folder, base, next);
    return Optional.of(stored);
  }

  /**
   * Runs work that may change a table's entry. Only a failure of COMMIT leaves a doubt, which a
   * look at the entry may settle.
   */
  @CanIgnoreReturnValue
  private boolean change(
      TableName name, String scope, Predicate<Optional<Entry>> happened, BooleanSupplier work) {
    AtomicBoolean changed = new AtomicBoolean();
    try {
      durable.transaction(scope, () -> changed.set(work.getAsBoolean()));
    } catch (TarnException e) {
      if (!changed.get()) {
        throw e;
      }
      if (!isSeen(name, happened)) {
        throw NameRules.unknownOutcome(name, e);
      }
    }
    return changed.get();
  }

  private static boolean isAt(Optional<Entry> entry, String location) {
    return entry.map(Entry::location).equals(Optional.of(location));
  }

  private boolean isSeen(TableName name, Predicate<Optional<Entry>> happened) {
    try {
      return happened.test(table(name));
    } catch (TarnException stillAway) {
      return false;
    }
  }

  @Override
  public void unregister(TableName name, TableFolder folder) {
    change(
        name,
        NAMES,
        Optional::isEmpty,
        () -> {
          // Another machine may have dropped the table, and made a new one of that name.
          if (!holds(name, folder.name()) || !rows.remove(name)) {
            throw NameRules.noTable(name);
          }
          durable.update("DELETE FROM pins WHERE table_id = ?", folder.name());
          durable.update("DELETE FROM view_hits WHERE table_id = ?", folder.name());
          durable.update(
              "INSERT INTO dropped_tables VALUES (?, ?) ON CONFLICT DO NOTHING",
              folder.name(),
              folder.location());
          return true;
        });
  }

  @Override
  public void close() {
    try (reads;
        durable;
        unsynced) {
      retention.releaseAll();
    }
  }
}
