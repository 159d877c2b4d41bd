package dev.tarn.lake.catalog;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.TarnException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One connection to the catalog's database, opened on first use and again after a server has
 * dropped it. Safe for many threads.
 */
final class Database implements AutoCloseable {
  private static final long TRUSTED_IDLE_NANOS = 1_000_000_000;
  private static final int CHECK_SECONDS = 5;

  private final CatalogDatabase target;
  private final Durability durability;
  private final Map<String, PreparedStatement> statements = new HashMap<>();
  private @Nullable Connection connection;
  private long usedAt;
  private boolean inTransaction;
  private boolean closed;

  Database(CatalogDatabase target, Durability durability) {
    this.target = target;
    this.durability = durability;
  }

  /** Whether a commit waits for the disk. */
  enum Durability {
    SYNCED,
    UNSYNCED
  }

  boolean isSynced() {
    return durability == Durability.SYNCED;
  }

  /** Turns the current row of a result into a value. */
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  @CanIgnoreReturnValue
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

  /** A query's two columns of text, in the order of the first. */
  Map<String, String> pairs(String sql, @Nullable Object... parameters) {
    Map<String, String> pairs = new TreeMap<>();
    query(sql, row -> Map.entry(row.getString(1), row.getString(2)), parameters)
        .forEach(pair -> pairs.put(pair.getKey(), pair.getValue()));
    return pairs;
  }

  /** Returns how many rows changed. */
  synchronized int update(String sql, @Nullable Object... parameters) {
    try {
      return prepare(sql, parameters).executeUpdate();
    } catch (SQLException e) {
      throw failure(sql, e);
    }
  }

  /** Runs work wholly or not at all, while no other transaction of the same scope runs. */
  synchronized void transaction(String scope, Runnable work) {
    try {
      connection();
    } catch (SQLException e) {
      throw failure("", e);
    }
    inTransaction = true;
    try {
      target.begin(this, scope);
      work.run();
      target.commit(this);
    } catch (RuntimeException | Error e) {
      try {
        update("ROLLBACK");
      } catch (TarnException alreadyRolledBack) {
        e.addSuppressed(alreadyRolledBack);
      }
      throw e;
    } finally {
      inTransaction = false;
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
    Connection open = connection();
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = open.prepareStatement(sql);
      statements.put(sql, statement);
    }
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, target.storable(parameters[i]));
    }
    return statement;
  }

  @CanIgnoreReturnValue
  private Connection connection() throws SQLException {
    if (closed) {
      throw new SQLException("the warehouse is closed");
    }
    if (connection != null && target.isShared() && !inTransaction && isDropped(connection)) {
      statements.clear();
      try (Connection dropped = connection) {
        connection = null;
      }
    }
    if (connection == null) {
      connection = target.connect(durability == Durability.SYNCED);
    }
    return connection;
  }

  // A write cannot be tried again when its answer is lost, so an idle connection is tested first.
  private boolean isDropped(Connection open) throws SQLException {
    boolean idle = System.nanoTime() - usedAt > TRUSTED_IDLE_NANOS;
    usedAt = System.nanoTime();
    return open.isClosed() || (idle && !open.isValid(CHECK_SECONDS));
  }

  private TarnException failure(String sql, SQLException cause) {
    // SQLite's driver finalizes a statement that has failed.
    statements.remove(sql);
    return target.failure(cause);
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
