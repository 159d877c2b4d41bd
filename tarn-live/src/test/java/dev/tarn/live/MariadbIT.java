package dev.tarn.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class MariadbIT extends SqlMirrorTestBase {
  @Override
  void startServer() throws Exception {
    server.prepare(
        "mariadb-install-db "
            + commonOptions()
            + " --auth-root-authentication-method=normal --skip-test-db");
    launch("/usr/sbin/mariadbd " + commonOptions() + " --binlog-format=ROW");
  }

  String commonOptions() {
    return "--no-defaults --user="
        + System.getProperty("user.name")
        + " --datadir="
        + server.folder.resolve("data");
  }

  void launch(String command) throws Exception {
    server.start(
        command
            + " --bind-address=127.0.0.1 --port="
            + server.port
            + " --socket=socket --server-id=1 --log-bin=binlog --default-time-zone=+00:00"
            + " --innodb-flush-log-at-trx-commit=0 --sync-binlog=0",
        () -> {
          try (Connection connection = connect("")) {
            return connection
                .createStatement()
                .execute("CREATE DATABASE shop CHARACTER SET utf8mb4");
          }
        });
  }

  String scheme() {
    return "mariadb";
  }

  private Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:"
            + scheme()
            + "://127.0.0.1:"
            + server.port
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
    return scheme() + "://root@127.0.0.1:" + server.port + "/shop";
  }

  @Test
  void unsignedNumbersAndTimesAreTheSameInTheSnapshotAndTheLog() throws Exception {
    String row =
        ", 18446744073709551615, 4294967295, '2024-02-29 13:14:15.123456', '0001-02-03', '2024-02-29 13:14:15', 'b', x'00ff', NULL)";
    execute(
        "CREATE TABLE items (id INT PRIMARY KEY, u64 BIGINT UNSIGNED, u32 INT UNSIGNED, dt DATETIME(6), d DATE, ts TIMESTAMP NULL,"
            + " kind ENUM('a', 'b'), bin VARBINARY(8), n INT DEFAULT 5)",
        "INSERT INTO items VALUES (1" + row);
    tarn.expect(0, "ingest", url(), "--create");
    execute("FLUSH BINARY LOGS", "INSERT INTO items VALUES (2" + row);
    tarn.expect(0, "ingest", url(), "--create");

    assertMirrored("SELECT id, u64, u32, dt, d, kind, hex(bin), n FROM items");
    assertThat(tarn.rows("SELECT ts FROM items"))
        .containsExactly("2024-02-29 13:14:15+00", "2024-02-29 13:14:15+00");
    execute("SET GLOBAL binlog_row_image = 'MINIMAL'");
    assertThat(tarn.expect(1, "ingest", url())).contains("SET GLOBAL binlog_row_image = 'FULL'");
  }
}
