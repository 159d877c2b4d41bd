package dev.tarn.embedded.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.Result;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.parse.StatementSplitter;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link Statement}. Of several statements in one text, the last gives the result. */
class JdbcStatement implements Facade.Part {
  final JdbcConnection connection;

  private final List<String> batch = new ArrayList<>();
  private @Nullable Statement facade;
  private @Nullable JdbcResultSet result;
  private @Nullable SQLWarning warnings;
  private long updateCount = -1;
  private long maxRows;
  private int timeoutSeconds;
  private int fetchSize;
  private volatile boolean running;
  private volatile boolean closed;

  JdbcStatement(JdbcConnection connection) {
    this.connection = connection;
  }

  <T extends Statement> T show(Class<T> type) {
    T shown = Facade.of(type, this, connection);
    facade = shown;
    return shown;
  }

  @Nullable Statement facade() {
    return facade;
  }

  /** Does work that {@link #cancel} can stop. */
  <T> T cancellably(Supplier<T> work) {
    running = true;
    try {
      return work.get();
    } finally {
      running = false;
    }
  }

  boolean run(List<SourceText> statements) {
    warnings = null;
    for (SourceText statement : statements) {
      getMoreResults();
      Result given = cancellably(() -> connection.run(statement, timeoutSeconds, this::warn));
      if (given.hasRows()) {
        result = new JdbcResultSet(connection, this, given, maxRows);
      } else {
        updateCount = given.changedRows().orElse(0);
        given.close();
      }
    }
    return result != null;
  }

  /** Takes whether the statement that has just run returned rows, as does {@link #count}. */
  ResultSet rows(boolean hasRows) {
    if (!hasRows) {
      throw new TarnException(
          ErrorCode.INVALID_QUERY, "The statement ran, but has no rows: use executeUpdate");
    }
    return requireNonNull(getResultSet());
  }

  long count(boolean hasRows) {
    if (hasRows) {
      getMoreResults();
      throw new TarnException(
          ErrorCode.INVALID_QUERY, "The statement returns rows: use executeQuery");
    }
    return updateCount;
  }

  public boolean execute(String sql) {
    List<SourceText> statements = StatementSplitter.split(sql);
    return run(statements.isEmpty() ? List.of(SourceText.of(sql)) : statements);
  }

  public boolean execute(String sql, int generatedKeys) {
    return execute(sql);
  }

  public ResultSet executeQuery(String sql) {
    return rows(execute(sql));
  }

  public long executeLargeUpdate(String sql) {
    return count(execute(sql));
  }

  public int executeUpdate(String sql) {
    return narrowed(executeLargeUpdate(sql));
  }

  public int executeUpdate(String sql, int generatedKeys) {
    return executeUpdate(sql);
  }

  public void addBatch(String sql) {
    batch.add(sql);
  }

  public void clearBatch() {
    batch.clear();
  }

  public long[] executeLargeBatch() throws SQLException {
    return runEach(List.copyOf(batch));
  }

  /** A failure has the counts of the statements before it, which stay done. */
  long[] runEach(List<String> statements) throws SQLException {
    clearBatch();
    long[] counts = new long[statements.size()];
    for (int i = 0; i < counts.length; i++) {
      try {
        counts[i] = executeLargeUpdate(statements.get(i));
      } catch (TarnException failure) {
        SQLException cause = Facade.translate(failure);
        throw new BatchUpdateException(
            cause.getMessage(), cause.getSQLState(), 0, Arrays.copyOf(counts, i), cause);
      }
    }
    return counts;
  }

  public int[] executeBatch() throws SQLException {
    return Arrays.stream(executeLargeBatch()).mapToInt(JdbcStatement::narrowed).toArray();
  }

  public @Nullable ResultSet getResultSet() {
    return result == null ? null : result.facade();
  }

  public ResultSet getGeneratedKeys() {
    return JdbcResultSet.listing(connection, "", Stream.of());
  }

  public long getLargeUpdateCount() {
    return updateCount;
  }

  public int getUpdateCount() {
    return narrowed(updateCount);
  }

  @CanIgnoreReturnValue
  public boolean getMoreResults() {
    if (result != null) {
      result.close();
    }
    result = null;
    updateCount = -1;
    return false;
  }

  public void cancel() {
    if (running) {
      connection.session().cancel();
    }
  }

  public int getQueryTimeout() {
    return timeoutSeconds;
  }

  public void setQueryTimeout(int seconds) {
    this.timeoutSeconds = Math.max(0, seconds);
  }

  public int getMaxRows() {
    return narrowed(maxRows);
  }

  public void setMaxRows(int maxRows) {
    setLargeMaxRows(maxRows);
  }

  public void setLargeMaxRows(long maxRows) {
    this.maxRows = maxRows;
  }

  public int getFetchSize() {
    return fetchSize;
  }

  public void setFetchSize(int fetchSize) {
    this.fetchSize = fetchSize;
  }

  public void setFetchDirection(int direction) {}

  public void setEscapeProcessing(boolean enabled) {}

  public void setPoolable(boolean poolable) {}

  public int getResultSetType() {
    return ResultSet.TYPE_FORWARD_ONLY;
  }

  public int getResultSetConcurrency() {
    return ResultSet.CONCUR_READ_ONLY;
  }

  public @Nullable SQLWarning getWarnings() {
    return warnings;
  }

  public void clearWarnings() {
    warnings = null;
  }

  public Connection getConnection() {
    return connection.facade();
  }

  @Override
  public boolean isClosed() {
    return closed || connection.isClosed();
  }

  public void close() {
    getMoreResults();
    closed = true;
  }

  static int narrowed(long count) {
    return (int) Math.min(count, Integer.MAX_VALUE);
  }

  private void warn(String notice) {
    if (warnings == null) {
      warnings = new SQLWarning(notice);
    } else {
      warnings.setNextWarning(new SQLWarning(notice));
    }
  }
}
