package dev.tarn.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.servers.ServerProcess;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class MariadbIT extends SqlMirrorTestBase {
  ServerProcess server;

  @Override
  void stopServer() {
    server.close();
  }

  @Override
  void startServer() throws Exception {
    server = new ServerProcess(serverFolder);
    server.prepare(
        Logins.words(
            "mariadb-install-db "
                + commonOptions()
                + " --auth-root-authentication-method=normal --skip-test-db"));
    launch("/usr/sbin/mariadbd " + commonOptions() + " --binlog-format=ROW");
  }

  String commonOptions() {
    return "--no-defaults --user="
        + System.getProperty("user.name")
        + " --datadir="
        + server.folder().resolve("data");
  }

  void launch(String command) throws Exception {

    server.start(
        Logins.words(
            command
                + " --bind-address=127.0.0.1 --port="
                + server.port()
                + " --socket=socket --server-id=1 --log-bin=binlog --default-time-zone=+00:00"
                + " --innodb-flush-log-at-trx-commit=0 --sync-binlog=0"
                + " --ssl-cert="
                + server.folder().resolve("server.pem")
                + " --ssl-key="
                + server.folder().resolve("server.key")),
        () -> {
          try (Connection connection = connect("")) {
            return connection
                .createStatement()
                .execute("CREATE DATABASE shop CHARACTER SET utf8mb4");
          }
        });
    execute(
        "CREATE USER app@'127.0.0.1' IDENTIFIED BY '" + Logins.PASSWORD + "' REQUIRE SSL",
        "GRANT SELECT, RELOAD, SHOW DATABASES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO app@'127.0.0.1'");
  }

  String scheme() {
    return "mariadb";
  }

  private Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:"
            + scheme()
            + "://127.0.0.1:"
            + server.port()
            + "/"
            + database
            + "?user=root&allowMultiQueries=true");
  }

  @Override
  Connection connect() throws SQLException {
    return connect("shop");
  }

  @Override
  String url() {
    return Logins.url(scheme(), server.port(), "shop", serverFolder);
  }

  @Override
  String everyType() {
    return "c1 BOOLEAN, c2 TINYINT UNSIGNED, c3 SMALLINT, c4 SMALLINT UNSIGNED, c5 MEDIUMINT, c6 INT UNSIGNED, c7 BIGINT, c8 BIGINT UNSIGNED,"
        + " c9 FLOAT, d1 DOUBLE, d2 DECIMAL(12,2), d3 CHAR(2), d4 TEXT, d5 ENUM('a'), d6 SET('a'), d7 DATE, d8 TIME, d9 DATETIME,"
        + " e1 DATETIME(6), e2 TIMESTAMP NULL, e3 YEAR, e4 JSON, e5 BLOB, e6 VARBINARY(4)";
  }

  @Test
  void unsignedNumbersAndTimesAreTheSameInTheSnapshotAndTheLog() throws Exception {
    String row =
        ", 18446744073709551615, 4294967295, '2024-02-29 13:14:15.123456', '0001-02-03', '2024-02-29 13:14:15', 'b', x'00ff', NULL)";
    execute(
        "CREATE TABLE items (id INT PRIMARY KEY, u64 BIGINT UNSIGNED, u32 INT UNSIGNED, dt DATETIME(6), d DATE, ts TIMESTAMP NULL,"
            + " kind ENUM('a', 'b'), bin VARBINARY(8), n INT DEFAULT 5)",
        "INSERT INTO items VALUES (1" + row);
    assertThat(tarn.expect(0, "ingest", url(), "--create")).doesNotContain("ANTLR");
    execute("FLUSH BINARY LOGS", "INSERT INTO items VALUES (2" + row);
    tarn.expect(0, "ingest", url(), "--create");

    assertMirrored("SELECT id, u64, u32, dt, d, kind, hex(bin), n FROM items");
    assertThat(tarn.rows("SELECT ts FROM items"))
        .containsExactly("2024-02-29 13:14:15+00", "2024-02-29 13:14:15+00");
    assertStrangersAreRefused(url());
    execute("SET GLOBAL binlog_row_image = 'MINIMAL'");
    assertThat(tarn.expect(1, "ingest", url())).contains("SET GLOBAL binlog_row_image = 'FULL'");
  }
}
