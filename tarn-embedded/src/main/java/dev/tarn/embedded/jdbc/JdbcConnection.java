package dev.tarn.embedded.jdbc;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.type.TypeNames;
import dev.tarn.duckdb.DuckTypes;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.parse.SourceText;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Connection}. Each statement commits as it runs, so turning auto-commit off changes one
 * thing: a rollback fails if there was a write to undo.
 */
final class JdbcConnection implements Facade.Part {
  static final List<String> SETTINGS =
      List.of("schema", "timezone", "view_routing", "staleness_period", "statement_timeout");

  private final String url;
  private final SharedEngines.Use use;
  private final Session session;
  private final Connection facade = Facade.of(Connection.class, this, this);
  private Consumer<String> notices = notice -> {};
  private boolean autoCommit = true;
  private boolean readOnly;
  private boolean hasWritten;
  private volatile boolean closed;

  private JdbcConnection(String url) {
    this.url = url;
    this.use = SharedEngines.open(url.substring(TarnDriver.PREFIX.length()));
    this.session = use.engine().session(notice -> notices.accept(notice));
  }

  static Connection open(String url, Properties properties) {
    JdbcConnection connection = new JdbcConnection(url);
    try {
      SETTINGS.stream()
          .filter(name -> properties.getProperty(name) != null)
          .forEach(name -> connection.session.set(name, properties.getProperty(name)));
      return connection.facade;
    } catch (RuntimeException failure) {
      connection.close();
      throw failure;
    }
  }

  Session session() {
    return session;
  }

  Connection facade() {
    return facade;
  }

  /** {@code timeoutSeconds} is zero for the session's own limit. */
  Result run(SourceText statement, int timeoutSeconds, Consumer<String> notices) {
    this.notices = notices;
    String ownLimit = timeoutSeconds == 0 ? null : session.settings().get("statement_timeout");
    if (ownLimit != null) {
      session.set("statement_timeout", timeoutSeconds + "s");
    }
    try {
      Result result = session.execute(statement);
      result.pause();
      hasWritten |= !autoCommit && result.changedWarehouse();
      return result;
    } finally {
      if (ownLimit != null) {
        session.set("statement_timeout", ownLimit);
      }
    }
  }

  public Statement createStatement() {
    return new JdbcStatement(this).show(Statement.class);
  }

  public Statement createStatement(int type, int concurrency) {
    requireForwardOnly(type, concurrency);
    return createStatement();
  }

  public Statement createStatement(int type, int concurrency, int holdability) {
    return createStatement(type, concurrency);
  }

  public PreparedStatement prepareStatement(String sql) {
    return new JdbcPreparedStatement(this, sql).show(PreparedStatement.class);
  }

  public PreparedStatement prepareStatement(String sql, int generatedKeys) {
    return prepareStatement(sql);
  }

  public PreparedStatement prepareStatement(String sql, int type, int concurrency) {
    requireForwardOnly(type, concurrency);
    return prepareStatement(sql);
  }

  public PreparedStatement prepareStatement(
      String sql, int type, int concurrency, int holdability) {
    return prepareStatement(sql, type, concurrency);
  }

  public String nativeSQL(String sql) {
    return sql;
  }

  public Array createArrayOf(String typeName, Object[] items) {
    String type = DuckTypes.name(TypeNames.parse(typeName));
    return JdbcArray.of(type, Arrays.asList(items));
  }

  public DatabaseMetaData getMetaData() {
    return Facade.of(DatabaseMetaData.class, new JdbcMetadata(this, url), this);
  }

  public boolean getAutoCommit() {
    return autoCommit;
  }

  public void setAutoCommit(boolean autoCommit) {
    this.hasWritten &= !autoCommit;
    this.autoCommit = autoCommit;
  }

  public void commit() {
    hasWritten = false;
  }

  public void rollback() throws SQLException {
    if (autoCommit) {
      throw new SQLException("There is no transaction to roll back: auto-commit is on", "25P01");
    }
    if (hasWritten) {
      hasWritten = false;
      throw new TarnException(
          ErrorCode.CANNOT_ROLL_BACK,
          "Tarn commits each statement as it runs, so the changes stay. Undo by hand what must not");
    }
  }

  public int getTransactionIsolation() {
    return Connection.TRANSACTION_READ_COMMITTED;
  }

  public void setTransactionIsolation(int level) {
    if (level > Connection.TRANSACTION_READ_COMMITTED) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "Each statement sees the latest rows: use READ COMMITTED");
    }
  }

  public boolean isReadOnly() {
    return readOnly;
  }

  public void setReadOnly(boolean readOnly) {
    this.readOnly = readOnly;
    session.setReadOnly(readOnly);
  }

  public String getCatalog() {
    return JdbcMetadata.CATALOG;
  }

  public void setCatalog(String catalog) {}

  public String getSchema() {
    return session.schema();
  }

  public void setSchema(String schema) {
    session.set("schema", schema);
  }

  public int getHoldability() {
    return ResultSet.HOLD_CURSORS_OVER_COMMIT;
  }

  public void setHoldability(int holdability) {}

  public @Nullable SQLWarning getWarnings() {
    return null;
  }

  public void clearWarnings() {}

  public Properties getClientInfo() {
    return new Properties();
  }

  public @Nullable String getClientInfo(String name) {
    return null;
  }

  public void setClientInfo(String name, String value) {}

  public void setClientInfo(Properties properties) {}

  public void beginRequest() {}

  public void endRequest() {}

  public boolean isValid(int timeoutSeconds) {
    return !closed;
  }

  @Override
  public boolean isClosed() {
    return closed;
  }

  public void abort(Executor executor) {
    session.cancel();
    executor.execute(this::close);
  }

  public synchronized void close() {
    if (!closed) {
      closed = true;
      try (use) {
        session.close();
      }
    }
  }

  private static void requireForwardOnly(int type, int concurrency) {
    if (type != ResultSet.TYPE_FORWARD_ONLY || concurrency != ResultSet.CONCUR_READ_ONLY) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "A result is TYPE_FORWARD_ONLY and CONCUR_READ_ONLY");
    }
  }
}
