package dev.tarn.lake.catalog;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.DiskEvents;
import dev.tarn.lake.io.StoredFormat;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConfig.SynchronousMode;

/**
 * A catalog in a SQLite file. The two tables named {@code iceberg_*} are those of Iceberg's JDBC
 * catalog, through which other engines find and commit to the same tables.
 */
final class SqliteFile implements CatalogDatabase {
  private static final int FORMAT = 1;
  private static final int BUSY_MILLIS = 30_000;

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
      CREATE TABLE catalog_version (version INTEGER);
      INSERT INTO catalog_version VALUES (0);
      CREATE TABLE errors (
        table_name TEXT, source TEXT, position TEXT, line INTEGER, code TEXT, message TEXT,
        record TEXT, at INTEGER, UNIQUE (table_name, source, position));
      CREATE TABLE queries (
        id INTEGER PRIMARY KEY, started_at INTEGER, sql TEXT, schema TEXT, elapsed_ms REAL,
        row_count INTEGER, views TEXT, error_code TEXT);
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

  private final Path file;
  private final boolean readOnly;

  SqliteFile(Path file) {
    this.file = file;
    this.readOnly =
        Files.exists(file)
            && !(Files.isWritable(file) && Files.isWritable(requireNonNull(file.getParent())));
  }

  @Override
  public String catalogName() {
    return "tarn";
  }

  @Override
  public boolean isShared() {
    return false;
  }

  @Override
  public boolean isReadOnly() {
    return readOnly;
  }

  // The file appears whole, or not at all.
  @Override
  public void create() {
    if (Files.exists(file)) {
      return;
    }
    refuseToForgetTables();
    Path draft = file.resolveSibling(file.getFileName() + "." + UUID.randomUUID());
    try (Database database = new Database(new SqliteFile(draft), Database.Durability.SYNCED)) {
      StringBuilder script = new StringBuilder(TABLES + SqlCatalog.OWN_TABLES);
      for (int i = 0; i < COUNTED_CHANGES.size(); i++) {
        script
            .append("CREATE TRIGGER count_change_" + i + " AFTER " + COUNTED_CHANGES.get(i))
            .append(" BEGIN UPDATE catalog_version SET version = version + 1; END;");
      }
      database.script(
          "BEGIN;"
              + script
              + "PRAGMA user_version = "
              + FORMAT
              + "; COMMIT; PRAGMA journal_mode = WAL");
    }
    Path lock = file.resolveSibling("catalog.lock");
    synchronized (SqliteFile.class) {
      try (FileChannel channel =
          FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        channel.lock();
        if (!Files.exists(file)) {
          Disk.announce(DiskEvents.Step.RENAME, draft);
          Files.move(draft, file);
        }
      } catch (IOException e) {
        throw Disk.failure("create", file, e);
      }
    }
    Disk.delete(draft);
    Disk.syncFolder(requireNonNull(file.getParent()));
  }

  // A new catalog would show an empty warehouse, and stand in the way of the restored one.
  private void refuseToForgetTables() {
    Path tables = file.resolveSibling("tables");
    boolean hasTables =
        Files.isDirectory(tables)
            && Disk.list(tables).stream().anyMatch(each -> Files.exists(each.resolve("metadata")));
    // Another process may have made both the catalog and a table just now.
    if (hasTables && !Files.exists(file)) {
      throw new TarnException(
          ErrorCode.DATA_DAMAGED,
          "The catalog %s is missing, but %s holds tables: restore the warehouse from a backup, or"
              + " move that folder away to start an empty one",
          file,
          tables);
    }
  }

  @Override
  public void checkFormat(Database database) {
    StoredFormat.check("The catalog " + file, database.number("PRAGMA user_version"), FORMAT);
  }

  @Override
  public long version(Database database) {
    return database.number("SELECT version FROM catalog_version");
  }

  @Override
  public boolean hasColumn(Database database, String table, String column) {
    return database.number(
            "SELECT count(*) FROM pragma_table_info(?) WHERE name = ?", table, column)
        > 0;
  }

  @Override
  public Connection connect(boolean durable) throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout(BUSY_MILLIS);
    config.setGetGeneratedKeys(false);
    String url = "jdbc:sqlite:" + file.toUri();
    if (!readOnly) {
      config.setSynchronous(durable ? SynchronousMode.FULL : SynchronousMode.NORMAL);
      return config.createConnection(url);
    }
    // SQLite cannot make the two files of its write-ahead log here, so it must do without either.
    config.setReadOnly(true);
    if (!Files.exists(Path.of(file + "-wal"))) {
      return config.createConnection(url + "?immutable=1");
    }
    if (!Files.exists(Path.of(file + "-shm"))) {
      config.setLockingMode(SQLiteConfig.LockingMode.EXCLUSIVE);
      return config.createConnection(url + "?vfs=unix-none");
    }
    return config.createConnection(url);
  }

  @Override
  public void begin(Database database, String scope) {
    database.update("BEGIN IMMEDIATE");
  }

  @Override
  public void commit(Database database) {
    if (!database.isSynced()) {
      database.update("COMMIT");
      return;
    }
    Disk.announce(DiskEvents.Step.COMMIT, file);
    database.update("COMMIT");
    Disk.announce(DiskEvents.Step.COMMITTED, file);
  }

  @Override
  public TarnException failure(SQLException cause) {
    return new TarnException(
        ErrorCode.STORAGE_FAILED,
        cause,
        "Cannot use the catalog %s (%s): check the file, its permissions and the free space",
        file,
        cause.getMessage());
  }
}
