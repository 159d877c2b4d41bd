package dev.tarn.server.postgres;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.Session;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.script.ScriptRunner;
import dev.tarn.engine.script.ScriptTarget;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** The engine's SQL scripts, through pgjdbc. */
class WireScriptTest {
  private static final Map<String, Class<?>> CLASSES =
      Map.of(
          "date", LocalDate.class,
          "time", LocalTime.class,
          "timestamp", LocalDateTime.class,
          "timestamptz", OffsetDateTime.class);

  /**
   * Steps on what the sandbox refuses or the protocol answers itself. They run beside the server.
   */
  private static final Pattern ONLY_LOCAL =
      Pattern.compile(
          "query(_table)?\\(|(^|AS )PIVOT (?!.* IN \\()|information_schema|^SET password");

  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource("dev.tarn.engine.script.Scripts#names")
  void passes(String script) throws SQLException {
    try (Target target = new Target()) {
      new ScriptRunner(target).run(script);
    }
  }

  private final class Target implements ScriptTarget, AutoCloseable {
    private final List<String> notices = new ArrayList<>();
    private WireServer server;
    private Connection connection;
    private Session local;

    Target() throws SQLException {
      open();
    }

    private void open() throws SQLException {
      server = new WireServer(folder);
      local = server.engine().session(notices::add);
      connection = server.connect();
      WireServer.run(connection, "SET TIME ZONE 'UTC'");
    }

    @Override
    public Rows execute(String sql) {
      if (ONLY_LOCAL.matcher(sql).find()) {
        return local.execute(sql);
      }
      if (sql.equals("SHOW ALL")) {
        return execute(
            "SELECT name, setting FROM pg_settings WHERE name IN ('schema', 'staleness_period', 'timezone', 'view_routing')");
      }
      try (Statement statement = connection.createStatement()) {
        statement.setEscapeProcessing(false);
        boolean hasRows = statement.execute(sql);
        for (SQLWarning notice = statement.getWarnings();
            notice != null;
            notice = notice.getNextWarning()) {
          notices.add(notice.getMessage());
        }
        return hasRows ? read(statement.getResultSet()) : Outcome.of(List.of(), List.of()).rows();
      } catch (SQLException failure) {
        ServerErrorMessage error = ((PSQLException) failure).getServerErrorMessage();
        if (error == null) {
          throw new AssertionError(failure);
        }
        throw new TarnException(ErrorCode.valueOf(error.getRoutine()), "%s", error.getMessage());
      }
    }

    @Override
    public List<String> notices() {
      return notices;
    }

    @Override
    public void reopen() {
      try {
        close();
        open();
      } catch (SQLException e) {
        throw new AssertionError(e);
      }
    }

    @Override
    public void close() throws SQLException {
      connection.close();
      local.close();
      server.close();
    }
  }

  private static Rows read(ResultSet result) throws SQLException {
    ResultSetMetaData metadata = result.getMetaData();
    List<ResultColumn> columns = new ArrayList<>();
    for (int i = 1; i <= metadata.getColumnCount(); i++) {
      String type = metadata.getColumnTypeName(i);
      columns.add(
          new ResultColumn(metadata.getColumnLabel(i), type.startsWith("float") ? "DOUBLE" : type));
    }
    List<List<Object>> rows = new ArrayList<>();
    while (result.next()) {
      List<Object> row = new ArrayList<>();
      for (int i = 1; i <= columns.size(); i++) {
        row.add(value(result, i));
      }
      rows.add(row);
    }
    return Outcome.of(columns, rows).rows();
  }

  private static Object value(ResultSet result, int column) throws SQLException {
    String name = result.getMetaData().getColumnTypeName(column);
    String json = name.equals("json") ? result.getString(column) : null;
    if (json != null && json.startsWith("[[")) {
      // A list of lists, as the scripts write it.
      return json.replace("\"", "").replace(",", ", ");
    }
    if (name.equals("interval")) {
      return result.getString(column);
    }
    Class<?> type = CLASSES.get(name);
    if (type != null) {
      String text = result.getString(column);
      return text == null || text.endsWith("infinity") ? text : result.getObject(column, type);
    }
    if (!(result.getObject(column) instanceof java.sql.Array array)) {
      return result.getObject(column);
    }
    List<Object> items = new ArrayList<>();
    for (ResultSet item = array.getResultSet(); item.next(); ) {
      items.add(value(item, 2));
    }
    return items;
  }
}
