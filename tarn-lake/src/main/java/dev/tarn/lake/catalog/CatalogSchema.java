package dev.tarn.lake.catalog;

import static java.util.Objects.requireNonNull;

import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.StoredFormat;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;
import org.sqlite.SQLiteConfig.SynchronousMode;

/**
 * The tables of the catalog file. The two named {@code iceberg_*} are those of Iceberg's JDBC
 * catalog, through which other engines find and commit to the same tables.
 */
final class CatalogSchema {
  private static final int VERSION = 1;

  private static final String TABLES =
      """
      CREATE TABLE iceberg_tables (
        catalog_name TEXT NOT NULL, table_namespace TEXT NOT NULL, table_name TEXT NOT NULL,
        metadata_location TEXT, previous_metadata_location TEXT, iceberg_type TEXT,
        PRIMARY KEY (catalog_name, table_namespace, table_name));
      CREATE TABLE iceberg_namespace_properties (
        catalog_name TEXT NOT NULL, namespace TEXT NOT NULL, property_key TEXT, property_value TEXT,
        PRIMARY KEY (catalog_name, namespace, property_key));
      INSERT INTO iceberg_namespace_properties VALUES ('tarn', 'public', 'exists', 'true');
      CREATE TABLE plain_views (
        schema TEXT, name TEXT, sql TEXT, default_schema TEXT, column_names TEXT,
        PRIMARY KEY (schema, name));
      CREATE TABLE documents (kind TEXT, name TEXT, text TEXT NOT NULL, PRIMARY KEY (kind, name));
      CREATE TABLE catalog_version (version INTEGER);
      INSERT INTO catalog_version VALUES (0);
      CREATE TABLE dropped_tables (table_id TEXT PRIMARY KEY);
      CREATE TABLE pins (
        table_id TEXT, owner TEXT, version INTEGER, PRIMARY KEY (table_id, owner, version));
      CREATE TABLE leases (
        table_id TEXT, holder TEXT, sequence INTEGER, expires_at INTEGER,
        PRIMARY KEY (table_id, holder));
      CREATE TABLE errors (
        table_name TEXT, source TEXT, position TEXT, line INTEGER, code TEXT, message TEXT,
        record TEXT, at INTEGER, UNIQUE (table_name, source, position));
      CREATE TABLE queries (
        id INTEGER PRIMARY KEY, started_at INTEGER, sql TEXT, schema TEXT, elapsed_ms REAL,
        row_count INTEGER, views TEXT, error_code TEXT);
      CREATE TABLE view_hits (table_id TEXT PRIMARY KEY, hits INTEGER);
      """;

  // Triggers count the changes, so that those of other engines count too.
  private static final List<String> COUNTED_CHANGES =
      List.of(
          "INSERT ON iceberg_tables",
          "DELETE ON iceberg_tables",
          "UPDATE OF table_namespace, table_name ON iceberg_tables",
          "INSERT ON iceberg_namespace_properties",
          "DELETE ON iceberg_namespace_properties",
          "INSERT ON plain_views",
          "DELETE ON plain_views");

  private CatalogSchema() {}

  /** Makes the catalog unless it exists. It appears whole, so processes may race to do this. */
  static void create(Path file) {
    if (Files.exists(file)) {
      return;
    }
    Path draft = file.resolveSibling(file.getFileName() + "." + UUID.randomUUID());
    try (Database database = new Database(draft, SynchronousMode.FULL)) {
      StringBuilder script = new StringBuilder(TABLES);
      for (int i = 0; i < COUNTED_CHANGES.size(); i++) {
        script
            .append("CREATE TRIGGER count_change_" + i + " AFTER " + COUNTED_CHANGES.get(i))
            .append(" BEGIN UPDATE catalog_version SET version = version + 1; END;");
      }
      database.script(
          "BEGIN;"
              + script
              + "PRAGMA user_version = "
              + VERSION
              + "; COMMIT; PRAGMA journal_mode = WAL");
    }
    Path lock = file.resolveSibling("catalog.lock");
    synchronized (CatalogSchema.class) {
      try (FileChannel channel =
          FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        channel.lock();
        if (!Files.exists(file)) {
          Files.move(draft, file);
        }
      } catch (IOException e) {
        throw Disk.failure("create", file, e);
      }
    }
    Disk.delete(draft);
    Disk.syncFolder(requireNonNull(file.getParent()));
  }

  static void check(Path file, Database database) {
    StoredFormat.check("The catalog " + file, database.number("PRAGMA user_version"), VERSION);
  }
}
