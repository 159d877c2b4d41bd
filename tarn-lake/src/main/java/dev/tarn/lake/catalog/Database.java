package dev.tarn.lake.catalog;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** One connection to the catalog's SQLite file, opened on first use. Safe for many threads. */
final class Database implements AutoCloseable {
  private static final int BUSY_MILLIS = 30_000;

  private final Path file;
  private final SQLiteConfig.SynchronousMode sync;
  private final Map<String, PreparedStatement> statements = new HashMap<>();
  private @Nullable Connection connection;
  private boolean closed;

  Database(Path file, SQLiteConfig.SynchronousMode sync) {
    this.file = file;
    this.sync = sync;
  }

  /** Turns the current row of a result into a value. */
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  synchronized <T> List<T> query(String sql, RowReader<T> reader, @Nullable Object... parameters) {
    try (ResultSet result = prepare(sql, parameters).executeQuery()) {
      List<T> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(reader.read(result));
      }
      return rows;
    } catch (SQLException e) {
      throw failure(sql, e);
    }
  }

  /** The number in a query's one cell. */
  long number(String sql, @Nullable Object... parameters) {
    return query(sql, row -> row.getLong(1), parameters).get(0);
  }

  /** Returns how many rows changed. */
  synchronized int update(String sql, @Nullable Object... parameters) {
    try {
      return prepare(sql, parameters).executeUpdate();
    } catch (SQLException e) {
      throw failure(sql, e);
    }
  }

  synchronized void transaction(Runnable work) {
    update("BEGIN IMMEDIATE");
    try {
      work.run();
      update("COMMIT");
    } catch (RuntimeException e) {
      try {
        update("ROLLBACK");
      } catch (TarnException alreadyRolledBack) {
        e.addSuppressed(alreadyRolledBack);
      }
      throw e;
    }
  }

  /** Runs statements that are used just once. */
  synchronized void script(String sql) {
    try (Statement statement = connection().createStatement()) {
      statement.executeUpdate(sql);
    } catch (SQLException e) {
      throw failure(sql, e);
    }
  }

  private PreparedStatement prepare(String sql, @Nullable Object... parameters)
      throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = connection().prepareStatement(sql);
      statements.put(sql, statement);
    }
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }

  private Connection connection() throws SQLException {
    if (closed) {
      throw new SQLException("the warehouse is closed");
    }
    if (connection == null) {
      SQLiteConfig config = new SQLiteConfig();
      config.setBusyTimeout(BUSY_MILLIS);
      config.setSynchronous(sync);
      config.setGetGeneratedKeys(false);
      connection = config.createConnection("jdbc:sqlite:" + file.toUri());
    }
    return connection;
  }

  private TarnException failure(String sql, SQLException cause) {
    // The driver finalizes a statement that has failed.
    statements.remove(sql);
    return new TarnException(
        ErrorCode.STORAGE_FAILED,
        cause,
        "Cannot use the catalog %s (%s): check the file, its permissions and the free space",
        file,
        cause.getMessage());
  }

  @Override
  public synchronized void close() {
    closed = true;
    statements.clear();
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException e) {
      throw failure("", e);
    }
  }
}
