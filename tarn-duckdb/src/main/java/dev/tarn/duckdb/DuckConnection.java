package dev.tarn.duckdb;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Column;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBPreparedStatement;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/**
 * One line of work on DuckDB. It runs one statement at a time: a new one ends the result before it.
 * Only {@link #cancel} may be called from another thread.
 */
public final class DuckConnection implements AutoCloseable {
  private static final String LOST_MESSAGE = "Invalid result set";

  private final DuckDBConnection connection;
  private final BatchCopies batchCopies;
  private final ParquetFiles parquet;
  private final Masks masks = new Masks(this);
  private volatile @Nullable Statement running;
  private volatile boolean cancelled;

  DuckConnection(DuckDBConnection connection, BatchCopies batchCopies, ParquetFiles parquet) {
    this.parquet = parquet;
    this.connection = connection;
    this.batchCopies = batchCopies;
  }

  /** Runs a statement that returns no rows. */
  public void execute(String sql, Object... parameters) {
    try {
      start(sql, parameters).close();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Starts a query whose rows stream. */
  public Rows query(String sql, Object... parameters) {
    return open(sql, parameters, result -> new JdbcRows(result, this));
  }

  /** The first cell of a query's result, in the form that {@link Rows#value} gives. */
  public @Nullable Object value(String sql, Object... parameters) {
    try (Rows rows = query(sql, parameters)) {
      return rows.next() ? rows.value(0) : null;
    }
  }

  /** Starts a query whose result has exactly the types of the given columns, in their order. */
  public ColumnBatches batches(String sql, List<Column> columns) {
    return open(sql, new Object[0], result -> new ArrowBatches(result, columns, this));
  }

  /** The names and types of a query's result, without running it. */
  public List<ResultColumn> describe(String sql) {
    try (PreparedStatement statement = prepare(sql)) {
      return ResultColumn.of(statement.getMetaData());
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** The types of a query's parameters, with null where DuckDB finds none. */
  public List<@Nullable String> parameterTypes(String sql) {
    try (PreparedStatement statement = prepare(sql)) {
      ParameterMetaData parameters = statement.getParameterMetaData();
      List<@Nullable String> types = new ArrayList<>();
      for (int i = 1; i <= parameters.getParameterCount(); i++) {
        String type = parameters.getParameterTypeName(i);
        types.add(Set.of("INVALID", "UNKNOWN", "ANY").contains(type) ? null : type);
      }
      return types;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Makes scans readable on this connection until the binder is closed. */
  public ScanBinder scans() {
    return new ScanBinder(this, masks, batchCopies, parquet);
  }

  /** Stops the running statement, and fails later ones until {@link #resume}. */
  public void cancel() {
    cancelled = true;
    Statement statement = running;
    try {
      if (statement != null) {
        statement.cancel();
      }
    } catch (SQLException alreadyClosed) {
      // It has ended by itself, and the flag stops the next one.
    }
  }

  /** Accepts statements again after a cancel. */
  public void resume() {
    cancelled = false;
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw DuckErrors.translate(e);
    }
  }

  /** Called at the end of a result too, so that a cancelled one never passes for a whole one. */
  void checkNotCancelled() {
    if (cancelled) {
      throw DuckErrors.cancelled();
    }
  }

  TarnException failure(Exception cause) {
    return cancelled ? DuckErrors.cancelled() : DuckErrors.translate(cause);
  }

  private <T> T open(String sql, Object[] parameters, ResultReader<T> reader) {
    try {
      Statement statement = start(sql, parameters);
      try {
        return reader.read((DuckDBResultSet) statement.getResultSet());
      } catch (SQLException | RuntimeException e) {
        statement.close();
        throw e;
      }
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private PreparedStatement prepare(String sql, Object... parameters) throws SQLException {
    checkNotCancelled();
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    running = statement;
    return statement;
  }

  private Statement start(String sql, Object[] parameters) throws SQLException {
    // DuckDB binds a prepared scan of files again when it runs, which doubles a small query's time.
    Statement statement =
        parameters.length == 0 ? connection.createStatement() : prepare(sql, parameters);
    running = statement;
    try {
      checkNotCancelled();
      if (parameters.length == 0) {
        statement.execute(sql);
      } else {
        ((PreparedStatement) statement).execute();
      }
      return statement;
    } catch (SQLException | RuntimeException e) {
      statement.close();
      if (!cancelled && String.valueOf(e.getMessage()).endsWith(LOST_MESSAGE)) {
        // When streaming, the driver loses the message of a failure that comes before the first
        // row. Its chunk interface keeps that one, but is no use for rows: it hides later failures.
        try (PreparedStatement again = prepare(sql, parameters)) {
          ((DuckDBPreparedStatement) again).query().close();
        }
      }
      throw e;
    }
  }

  private interface ResultReader<T> {
    T read(DuckDBResultSet result) throws SQLException;
  }
}
