package dev.tarn.live.database;

import dev.tarn.live.url.SourceUrl;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Short statements to a server. The connection stays open, since a stream waits while they run. */
final class Jdbc implements AutoCloseable {
  private static final int PING_SECONDS = 5;

  private final SourceUrl url;
  private final Driver driver;
  private final String address;
  private final Duration timeout;
  private final Properties properties = new Properties();
  private @Nullable Connection connection;

  Jdbc(
      SourceUrl url,
      Driver driver,
      String address,
      Map<String, String> settings,
      Duration timeout) {
    this.url = url;
    this.driver = driver;
    this.address = address;
    this.timeout = timeout;
    properties.putAll(settings);
  }

  /** The rows of a statement's result, if it has one, with null as empty text. */
  List<List<String>> run(String sql, String... parameters) throws ConnectionLost {
    try (PreparedStatement statement = connection().prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setString(i + 1, parameters[i]);
      }
      return statement.execute() ? rows(statement.getResultSet()) : List.of();
    } catch (SQLException e) {
      close();
      // Class 08 is for connections, and 57 for a server that is starting or stopping.
      if (Objects.toString(e.getSQLState(), "").matches("(08(?!004)|57).*")) {
        throw new ConnectionLost(url.describe(e), e);
      }
      throw Database.denied(url, e);
    }
  }

  @Override
  public void close() {
    try (Connection open = connection) {
      connection = null;
    } catch (SQLException brokenAlready) {
      // There is nothing left to free.
    }
  }

  private Connection connection() throws SQLException {
    if (connection == null || !connection.isValid(PING_SECONDS)) {
      close();
      connection = driver.connect(address, properties);
      connection.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
    }
    return connection;
  }

  private static List<List<String>> rows(ResultSet result) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      List<String> row = new ArrayList<>();
      for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
        row.add(Objects.toString(result.getString(column), ""));
      }
      rows.add(row);
    }
    return rows;
  }

  /** The settings with which Debezium makes its own connections. */
  static Map<String, String> connectorSettings(
      SourceUrl url, int port, Map<String, String> credentials) {
    Map<String, String> settings =
        new HashMap<>(
            Map.of("database.hostname", url.host(), "database.port", Integer.toString(port)));
    credentials.forEach((name, value) -> settings.put("database." + name, value));
    return settings;
  }
}
