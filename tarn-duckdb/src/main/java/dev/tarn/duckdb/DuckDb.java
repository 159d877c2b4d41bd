package dev.tarn.duckdb;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Properties;
import java.util.UUID;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** An in-memory DuckDB instance, started on first use. Safe for many threads. */
public final class DuckDb implements AutoCloseable {
  /** How much of the machine's memory queries may take. */
  public static final int MEMORY_PERCENT = 40;

  private final Path tempDirectory;
  private final BatchCopies batchCopies = new BatchCopies(this);
  private final ParquetFiles parquet = new ParquetFiles();
  private final SharedTables sharedTables = new SharedTables();
  private @Nullable DuckDBConnection root;
  private @Nullable DuckDb planning;
  private boolean closed;

  private DuckDb(Path tempDirectory) {
    this.tempDirectory = tempDirectory;
  }

  /**
   * Returns an instance that spills large queries to a folder of its own inside {@code
   * tempDirectory}.
   */
  public static DuckDb open(Path tempDirectory) {
    return new DuckDb(tempDirectory);
  }

  /** A second instance, for planning: the optimizers that it turns off are a global setting. */
  public synchronized DuckDb planning() {
    if (planning == null) {
      planning = new DuckDb(tempDirectory);
    }
    return planning;
  }

  public DuckConnection connect() {
    DuckConnection connection = new DuckConnection(duplicate(), batchCopies, parquet);
    connection.execute(
        "SET TimeZone = 'UTC'; SET Calendar = 'gregorian'; SET parquet_metadata_cache = true");
    return connection;
  }

  /**
   * Limits the memory of all queries together, and the disk that they spill to. Zero: no change.
   */
  public void limit(long memoryBytes, long spillBytes) {
    try (DuckConnection connection = connect()) {
      if (memoryBytes > 0) {
        connection.execute("SET memory_limit = '" + memoryBytes + " bytes'");
      }
      if (spillBytes > 0) {
        connection.execute("SET max_temp_directory_size = '" + spillBytes + " bytes'");
      }
    }
  }

  SharedTables sharedTables() {
    return sharedTables;
  }

  synchronized DuckDBConnection duplicate() {
    if (closed) {
      throw new IllegalStateException("DuckDB is closed");
    }
    try {
      if (root == null) {
        root = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings());
      }
      return root.duplicate();
    } catch (SQLException e) {
      throw DuckErrors.translate(e);
    }
  }

  private Properties settings() {
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    settings.setProperty("allow_community_extensions", "false");
    // The instance holds only derived data, and one client's query must not end the others'.
    settings.setProperty("disable_database_invalidation", "true");
    // The Java heap may take half of the memory, and a query beyond this share spills to disk.
    settings.setProperty("memory_limit", MEMORY_PERCENT + "%");
    settings.setProperty("temp_directory", spillDirectory().toString());
    settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    return settings;
  }

  // DuckDB makes only the last folder of the path, and instances must not share one.
  private Path spillDirectory() {
    Path parent;
    try {
      parent = Files.createDirectories(tempDirectory);
    } catch (IOException readOnly) {
      parent = Path.of(System.getProperty("java.io.tmpdir"));
    }
    return parent.toAbsolutePath().resolve("spill-" + UUID.randomUUID());
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (planning != null) {
      planning.close();
    }
    try {
      if (root != null) {
        root.close();
      }
    } catch (SQLException e) {
      throw DuckErrors.translate(e);
    }
  }
}
