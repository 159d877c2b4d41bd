package dev.tarn.lake.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Documents;
import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.QueryLog;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.Json;
import dev.tarn.lake.io.TableFolder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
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

  private static final String NAMES = "names";
  private static final String TABLE =
      " WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?";

  private final CatalogDatabase target;
  private final String catalog;
  // Reads have a connection of their own, so that they never wait for a commit's sync.
  private final Database reads;
  private final Database durable;
  private final Database unsynced;
  private final Retention retention;
  private final String selectTables;

  SqlCatalog(CatalogDatabase target) {
    target.create();
    this.target = target;
    this.catalog = target.catalogName();
    this.reads = new Database(target, Database.Durability.SYNCED);
    this.durable = new Database(target, Database.Durability.SYNCED);
    this.unsynced = new Database(target, Database.Durability.UNSYNCED);
    this.retention =
        new Retention(new StoredHolds(target, reads, durable, unsynced), target.isShared());
    // The first layout of Iceberg's table has no column for the type, and holds no views.
    String type = target.isShared() ? "to_jsonb(t) ->> 'iceberg_type'" : "iceberg_type";
    this.selectTables =
        "SELECT table_namespace, table_name, metadata_location FROM iceberg_tables AS t"
            + " WHERE metadata_location IS NOT NULL AND coalesce("
            + type
            + ", 'TABLE') = 'TABLE' AND catalog_name = ?";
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
    return new StoredQueryLog(unsynced, target.isReadOnly());
  }

  @Override
  public long version() {
    return target.version(reads);
  }

  @Override
  public List<String> schemas() {
    return reads
        .query(
            "SELECT namespace FROM iceberg_namespace_properties WHERE catalog_name = ?"
                + " UNION SELECT table_namespace FROM iceberg_tables WHERE catalog_name = ?",
            row -> Names.fold(row.getString(1)),
            catalog,
            catalog)
        .stream()
        .distinct()
        .sorted()
        .toList();
  }

  @Override
  public void createSchema(String schema) {
    durable.transaction(
        NAMES,
        () -> {
          if (schemas().contains(schema)) {
            throw NameRules.schemaExists(schema);
          }
          durable.update(
              "INSERT INTO iceberg_namespace_properties VALUES (?, ?, 'exists', 'true')",
              catalog,
              schema);
        });
  }

  @Override
  public void dropSchema(String schema) {
    durable.transaction(
        NAMES,
        () -> {
          NameRules.requireDroppable(this, schema);
          durable.update(
              "DELETE FROM iceberg_namespace_properties WHERE catalog_name = ?"
                  + " AND ? IN (namespace, lower(namespace))",
              catalog,
              schema);
        });
  }

  @Override
  public Map<TableName, Entry> tables() {
    Map<TableName, Entry> tables = new TreeMap<>();
    // Of names that differ only in case, the one in lower case is what a lookup finds.
    for (Row row : select(" ORDER BY 1, 2", catalog)) {
      TableName name = new TableName(row.schema(), row.name());
      if (!tables.containsKey(name)
          || (name.schema().equals(row.schema()) && name.name().equals(row.name()))) {
        tables.put(name, row.entry());
      }
    }
    return tables;
  }

  @Override
  public Optional<Entry> table(TableName name) {
    return find(" AND table_namespace = ? AND table_name = ?", name)
        .or(
            () ->
                find(
                    " AND lower(table_namespace) = ? AND lower(table_name) = ? ORDER BY 1, 2",
                    name));
  }

  private Optional<Entry> find(String condition, TableName name) {
    return select(condition, catalog, name.schema(), name.name()).stream()
        .findFirst()
        .map(Row::entry);
  }

  private record Row(String schema, String name, Entry entry) {}

  private List<Row> select(String condition, Object... parameters) {
    return reads.query(
        selectTables + condition,
        row -> new Row(row.getString(1), row.getString(2), new Entry(row.getString(3), null)),
        parameters);
  }

  @Override
  public void register(TableName name, TableFolder folder, String location) {
    change(
        name,
        NAMES,
        entry -> isAt(entry, location),
        () -> {
          requireFree(name);
          int added =
              durable.update(
                  "INSERT INTO iceberg_tables (catalog_name, table_namespace, table_name,"
                      + " metadata_location) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                  catalog,
                  name.schema(),
                  name.name(),
                  location);
          if (added == 0) {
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
    BooleanSupplier swap =
        () ->
            durable.update(
                    "UPDATE iceberg_tables SET metadata_location = ?,"
                        + " previous_metadata_location = metadata_location"
                        + TABLE
                        + " AND metadata_location = ?",
                    location,
                    catalog,
                    name.schema(),
                    name.name(),
                    base.metadataFileLocation())
                == 1;
    if (!change(
        name,
        folder.name(),
        entry -> isAt(entry, location),
        () -> guard.getAsBoolean() && swap.getAsBoolean())) {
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
          if (table(name).filter(entry -> entry.location().contains(folder.name())).isEmpty()
              || durable.update(
                      "DELETE FROM iceberg_tables" + TABLE, catalog, name.schema(), name.name())
                  == 0) {
            throw new TarnException(ErrorCode.TABLE_NOT_FOUND, "There is no table %s", name);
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
  public List<PlainView> plainViews() {
    return reads
        .query(
            "SELECT schema, name, sql, default_schema, column_names FROM plain_views",
            row ->
                new PlainView(
                    new TableName(row.getString(1), row.getString(2)),
                    row.getString(3),
                    row.getString(4),
                    Json.parse(row.getString(5)).valueStream().map(JsonNode::asText).toList()))
        .stream()
        .sorted(Comparator.comparing(PlainView::name))
        .toList();
  }

  @Override
  public void putPlainView(PlainView view) {
    durable.transaction(
        NAMES,
        () -> {
          NameRules.requireNoTable(this, view.name());
          deletePlainView(view.name());
          durable.update(
              "INSERT INTO plain_views VALUES (?, ?, ?, ?, ?)",
              view.name().schema(),
              view.name().name(),
              view.sql(),
              view.defaultSchema(),
              Json.array(view.columnNames(), TextNode::valueOf).toString());
        });
  }

  @Override
  public void dropPlainView(TableName name) {
    if (!deletePlainView(name)) {
      throw NameRules.noView(name);
    }
  }

  @CanIgnoreReturnValue
  private boolean deletePlainView(TableName name) {
    String delete = "DELETE FROM plain_views WHERE schema = ? AND name = ?";
    return durable.update(delete, name.schema(), name.name()) > 0;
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
