package dev.tarn.server.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.settings.Settings;
import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.server.security.Guesses;
import dev.tarn.server.security.Tls;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.StringJoiner;

/** A warehouse with a listener on a free loopback port, and the admin {@code tarn}. */
final class WireServer implements AutoCloseable {
  static final String PASSWORD = "s3cret";

  private final Engine engine;
  private final PostgresServer server;

  /** Its clock stands still. */
  final Guesses guesses = new Guesses(InstantSource.fixed(Instant.EPOCH));

  WireServer(Path folder) {
    this(folder, Map.of());
  }

  WireServer(Path folder, Map<String, String> values) {
    Settings settings = Settings.of(values);
    engine = Warehouses.open(folder, settings, notice -> {});
    engine.accounts().bootstrap(PASSWORD);
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    server =
        new PostgresServer(
            engine,
            PostgresOptions.from(settings, address, Tls.load(settings, folder).orElse(null)),
            guesses);
  }

  Engine engine() {
    return engine;
  }

  PostgresServer server() {
    return server;
  }

  int port() {
    return server.port();
  }

  /** Takes pgjdbc's properties as {@code name=value}. */
  Connection connect(String... options) throws SQLException {
    Properties properties = new Properties();
    properties.putAll(
        Map.of(
            "user", "tarn", "password", PASSWORD, "socketTimeout", "120", "gssEncMode", "disable"));
    for (String option : options) {
      String[] parts = option.split("=", 2);
      properties.setProperty(parts[0], parts[1]);
    }
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:" + port() + "/tarn", properties);
  }

  /** Runs statements, and returns the rows of the first as text with bars between the cells. */
  static List<String> run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      return statement.execute(sql) ? rows(statement.getResultSet()) : List.of();
    }
  }

  /** The named columns, or all. */
  static List<String> rows(ResultSet result, String... columns) throws SQLException {
    try (result) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        int count = columns.length == 0 ? result.getMetaData().getColumnCount() : columns.length;
        for (int i = 0; i < count; i++) {
          row.add(columns.length == 0 ? result.getString(i + 1) : result.getString(columns[i]));
        }
        rows.add(row.toString());
      }
      return rows;
    }
  }

  static SQLException assertState(
      String state, org.assertj.core.api.ThrowableAssert.ThrowingCallable work) {
    SQLException failure =
        org.assertj.core.api.Assertions.catchThrowableOfType(SQLException.class, work);
    assertThat((Throwable) failure).as("a failure with state " + state).isNotNull();
    assertThat(failure.getSQLState()).as(failure.getMessage()).isEqualTo(state);
    return failure;
  }

  @Override
  public void close() {
    server.close();
    engine.close();
  }
}
