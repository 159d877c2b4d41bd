package dev.tarn.lake.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Documents;
import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.QueryLog;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.sqlite.SQLiteConfig.SynchronousMode;

/** The names in a warehouse, and the metadata file that each table's name points to. */
public final class Catalog implements AutoCloseable {
  private static final String TABLE =
      " WHERE catalog_name = 'tarn' AND table_namespace = ? AND table_name = ?";

  // Reads have a connection of their own, so that they never wait for a commit's sync.
  private final Database reads;
  private final Database durable;
  private final Database unsynced;
  private final Retention retention;

  public Catalog(Path file) {
    CatalogSchema.create(file);
    this.reads = new Database(file, SynchronousMode.FULL);
    this.durable = new Database(file, SynchronousMode.FULL);
    this.unsynced = new Database(file, SynchronousMode.NORMAL);
    this.retention = new Retention(reads, durable, unsynced);
    try {
      CatalogSchema.check(file, reads);
    } catch (TarnException e) {
      reads.close();
      throw e;
    }
  }

  public Retention retention() {
    return retention;
  }

  public ErrorLog errors() {
    return new StoredErrorLog(durable);
  }

  public Documents documents() {
    return new StoredDocuments(reads, durable);
  }

  public QueryLog queries() {
    return new StoredQueryLog(unsynced);
  }

  public long version() {
    return reads.number("SELECT version FROM catalog_version");
  }

  public List<String> schemas() {
    return reads.query(
        "SELECT DISTINCT namespace FROM iceberg_namespace_properties WHERE catalog_name = 'tarn'"
            + " ORDER BY 1",
        row -> row.getString(1));
  }

  public void createSchema(String schema) {
    int added =
        durable.update(
            "INSERT OR IGNORE INTO iceberg_namespace_properties VALUES ('tarn', ?, 'exists', 'true')",
            schema);
    if (added == 0) {
      throw new TarnException(
          ErrorCode.ALREADY_EXISTS, "Schema %s already exists: choose another name", schema);
    }
  }

  public void dropSchema(String schema) {
    if (schema.equals(TableName.DEFAULT_SCHEMA)) {
      throw new TarnException(
          ErrorCode.OBJECT_IN_USE, "Cannot drop %s, which is the default schema", schema);
    }
    durable.transaction(
        () -> {
          requireSchema(schema);
          List<String> held =
              Stream.concat(tables().keySet().stream(), plainViews().stream().map(PlainView::name))
                  .filter(name -> name.schema().equals(schema))
                  .map(TableName::toString)
                  .toList();
          if (!held.isEmpty()) {
            throw new TarnException(
                ErrorCode.OBJECT_IN_USE,
                "Schema %s is not empty: first drop %s",
                schema,
                String.join(", ", held));
          }
          durable.update(
              "DELETE FROM iceberg_namespace_properties WHERE catalog_name = 'tarn' AND namespace = ?",
              schema);
        });
  }

  /** Each table's metadata location, by name. */
  public Map<TableName, String> tables() {
    Map<TableName, String> tables = new TreeMap<>();
    reads
        .query(
            "SELECT table_namespace, table_name, metadata_location FROM iceberg_tables"
                + " WHERE catalog_name = 'tarn' AND metadata_location IS NOT NULL",
            row -> Map.entry(new TableName(row.getString(1), row.getString(2)), row.getString(3)))
        .forEach(table -> tables.put(table.getKey(), table.getValue()));
    return tables;
  }

  public Optional<String> location(TableName name) {
    return reads
        .query(
            "SELECT metadata_location FROM iceberg_tables" + TABLE,
            row -> row.getString(1),
            name.schema(),
            name.name())
        .stream()
        .findFirst();
  }

  /** Fails unless a new table or view can take this name. */
  public void requireFree(TableName name) {
    requireNoTable(name);
    if (plainViews().stream().anyMatch(view -> view.name().equals(name))) {
      throw new TarnException(
          ErrorCode.ALREADY_EXISTS, "View %s already exists: drop it or choose another name", name);
    }
  }

  public void register(TableName name, String location) {
    durable.transaction(
        () -> {
          requireFree(name);
          durable.update(
              "INSERT INTO iceberg_tables VALUES ('tarn', ?, ?, ?, NULL, 'TABLE')",
              name.schema(),
              name.name(),
              location);
        });
  }

  /**
   * Points a table at new metadata. Returns false if it no longer points at the expected one, or
   * the guard fails. Nothing in the catalog changes between the guard and the swap.
   */
  public boolean swap(TableName name, String expected, String next, BooleanSupplier guard) {
    AtomicBoolean swapped = new AtomicBoolean();
    durable.transaction(
        () ->
            swapped.set(
                guard.getAsBoolean()
                    && durable.update(
                            "UPDATE iceberg_tables SET metadata_location = ?,"
                                + " previous_metadata_location = metadata_location"
                                + TABLE
                                + " AND metadata_location = ?",
                            next,
                            name.schema(),
                            name.name(),
                            expected)
                        == 1));
    return swapped.get();
  }

  /** Removes a table's name. Its folder is then listed by {@link Retention#removableTables}. */
  public void unregister(TableName name, String tableId) {
    durable.transaction(
        () -> {
          durable.update("DELETE FROM iceberg_tables" + TABLE, name.schema(), name.name());
          durable.update("DELETE FROM pins WHERE table_id = ?", tableId);
          durable.update("DELETE FROM view_hits WHERE table_id = ?", tableId);
          durable.update("INSERT OR IGNORE INTO dropped_tables VALUES (?)", tableId);
        });
  }

  public List<PlainView> plainViews() {
    return reads.query(
        "SELECT schema, name, sql, default_schema, column_names FROM plain_views ORDER BY 1, 2",
        row ->
            new PlainView(
                new TableName(row.getString(1), row.getString(2)),
                row.getString(3),
                row.getString(4),
                Json.parse(row.getString(5)).valueStream().map(JsonNode::asText).toList()));
  }

  public void putPlainView(PlainView view) {
    durable.transaction(
        () -> {
          requireNoTable(view.name());
          durable.update(
              "INSERT OR REPLACE INTO plain_views VALUES (?, ?, ?, ?, ?)",
              view.name().schema(),
              view.name().name(),
              view.sql(),
              view.defaultSchema(),
              Json.array(view.columnNames(), TextNode::valueOf).toString());
        });
  }

  public void dropPlainView(TableName name) {
    String delete = "DELETE FROM plain_views WHERE schema = ? AND name = ?";
    if (durable.update(delete, name.schema(), name.name()) == 0) {
      throw new TarnException(ErrorCode.VIEW_NOT_FOUND, "There is no view %s", name);
    }
  }

  private void requireNoTable(TableName name) {
    requireSchema(name.schema());
    if (location(name).isPresent()) {
      throw new TarnException(
          ErrorCode.ALREADY_EXISTS,
          "Table %s already exists: drop it or choose another name",
          name);
    }
  }

  private void requireSchema(String schema) {
    if (!schemas().contains(schema)) {
      throw new TarnException(
          ErrorCode.SCHEMA_NOT_FOUND,
          "There is no schema %s: the schemas are %s, and CREATE SCHEMA adds one",
          schema,
          String.join(", ", schemas()));
    }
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
