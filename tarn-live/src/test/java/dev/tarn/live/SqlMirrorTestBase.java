package dev.tarn.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What must hold for every SQL server. A table without a key shows any change applied twice. */
abstract class SqlMirrorTestBase {
  @TempDir Path folder;
  @TempDir Path serverFolder;

  Tarn tarn;

  /** Starts the server with an empty database, shop, and a user who needs a password and TLS. */
  abstract void startServer() throws Exception;

  abstract void stopServer();

  abstract Connection connect() throws SQLException;

  abstract String url();

  /** Columns of every common type. */
  abstract String everyType();

  /** Makes a table without a key fit to be mirrored. */
  void allowKeyless(String table) throws SQLException {}

  @BeforeEach
  void start() throws Exception {
    tarn = new Tarn(folder);
    Logins.certify(serverFolder, "server");
    startServer();
  }

  @AfterEach
  void stop() {
    stopServer();
    tarn.close();
  }

  void execute(String... statements) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  List<String> sourceRows(String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(result.getString(column));
        }
        rows.add(row.toString());
      }
      return rows.stream().sorted().toList();
    }
  }

  void assertMirrored(String... queries) throws Exception {
    for (String query : queries) {
      assertThat(tarn.rows(query)).as(query).isNotEmpty().isEqualTo(sourceRows(query));
    }
  }

  @Test
  void aMirrorThatIsKilledWhileTheSourceChangesEndsUpEqualToIt() throws Exception {
    execute(
        "CREATE TABLE parts (id INT PRIMARY KEY, name VARCHAR(40), price DECIMAL(12,2))",
        "CREATE TABLE events (n INT)",
        "CREATE TABLE later (n INT)",
        "CREATE TABLE no_rows (a INT, b INT, " + everyType() + ", PRIMARY KEY (b, a))",
        "CREATE TABLE one_row (a INT, b INT, " + everyType() + ", PRIMARY KEY (b, a))",
        "INSERT INTO one_row (a, b) VALUES (1, 2)",
        "INSERT INTO parts VALUES (-1, 'zoë', -1234.56)");
    allowKeyless("events");
    allowKeyless("later");
    AtomicBoolean busy = new AtomicBoolean(true);
    CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> changeRows(busy));
    try {
      try (Tarn.Run first =
          tarn.start("ingest", url(), "--create", "--follow", "--include", "parts,events")) {
        tarn.await(first, "SELECT count(*) > 0 FROM events");
        awaitMoreEvents(first);
      }
      try (Tarn.Run second = tarn.start("ingest", url(), "--create", "--follow")) {
        tarn.await(second, "SELECT count(*) > 0 FROM later");
        awaitMoreEvents(second);
        tarn.execute("INSERT INTO parts VALUES (2000000000, 'by hand', 0)");
        awaitMoreEvents(second);
        tarn.execute("DELETE FROM parts WHERE id = 2000000000");
      }
    } finally {
      busy.set(false);
      writer.join();
    }
    tarn.expect(0, "ingest", url(), "--create");
    assertMirrored("SELECT * FROM parts", "SELECT * FROM events", "SELECT * FROM later");

    assertThat(tarn.schema("no_rows")).isEqualTo(tarn.schema("one_row"));

    execute(
        "ALTER TABLE parts ADD COLUMN stock INT DEFAULT 7",
        "TRUNCATE TABLE later",
        "INSERT INTO later VALUES (1)");
    tarn.execute("DROP TABLE events");
    assertThat(tarn.expect(0, "ingest", url(), "--create"))
        .containsPattern("snapshot of \\w+.events, \\w+.parts\\.");
    assertMirrored("SELECT * FROM parts", "SELECT * FROM events", "SELECT * FROM later");
  }

  /** Tries a wrong password, and a certificate that did not sign the server's. */
  void assertStrangersAreRefused(String url) throws Exception {
    Logins.certify(serverFolder, "stranger");
    assertThat(tarn.expect(1, "ingest", url.replace("hunter2", "hunter3")))
        .contains("refused Tarn", "password")
        .doesNotContain("hunter3");
    assertThat(tarn.expect(1, "ingest", url.replace("server.pem", "stranger.pem")))
        .containsPattern("(?i)certif|signature|trust")
        .doesNotContain("hunter2");
  }

  private void awaitMoreEvents(Tarn.Run run) throws Exception {
    String latest = sourceRows("SELECT max(n) FROM events").get(0);
    tarn.await(run, "SELECT max(n) > " + latest + " FROM events");
  }

  /** Two sessions take turns, so that transactions overlap in the log. */
  private void changeRows(AtomicBoolean busy) {
    Random random = new Random(5);
    try (Connection one = connect();
        Connection other = connect();
        Statement parts = one.createStatement();
        Statement events = other.createStatement()) {
      one.setAutoCommit(false);
      for (int n = 0; busy.get(); n++) {
        int id = random.nextInt(n + 1);
        parts.execute("INSERT INTO parts VALUES (" + n + ", 'new', " + n + ".25)");
        parts.execute("INSERT INTO later VALUES (" + n + "), (" + n + ")");
        events.execute("INSERT INTO events VALUES (" + n + "), (" + n + "), (0)");
        parts.execute(
            switch (random.nextInt(3)) {
              case 0 -> "UPDATE parts SET name = NULL, price = price + 1 WHERE id = " + id;
              case 1 -> "UPDATE parts SET id = " + (-2 - n) + " WHERE id = " + id;
              default -> "DELETE FROM parts WHERE id = " + id;
            });
        if (random.nextInt(10) == 0) {
          one.rollback();
        } else {
          one.commit();
        }
        // Paces the load; nothing waits on it.
        LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
