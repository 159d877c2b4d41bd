package dev.tarn.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PostgresIT extends SqlMirrorTestBase {
  private String programs;

  @Override
  void startServer() throws Exception {
    try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
      boolean root = System.getProperty("user.name").equals("root");
      programs =
          (root ? "setpriv --reuid=postgres --regid=postgres --clear-groups " : "")
              + versions.max(Path::compareTo).orElseThrow()
              + "/bin/";
    }
    server.prepare(programs + "initdb -A trust -N -U postgres -E UTF8 --locale=C data");
    launch();
  }

  private void launch() throws Exception {
    server.start(
        programs
            + "postgres -D data -p "
            + server.port
            + " -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c wal_level=logical -c fsync=off",
        () -> sourceRows("SELECT 1"));
  }

  @Override
  Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:" + server.port + "/postgres?user=postgres");
  }

  @Override
  String url() {
    return "postgres://postgres:hunter2@127.0.0.1:" + server.port + "/postgres";
  }

  @Override
  void allowKeyless(String table) throws SQLException {
    execute("ALTER TABLE " + table + " REPLICA IDENTITY FULL");
  }

  @Test
  void awkwardValuesSurviveARestartOfTheServerAndTheSourceIsLeftAsItWas() throws Exception {
    Path captures = Path.of("../tarn-ingest/src/test/resources/captures/postgres");
    execute(
        Files.readString(captures.resolve("setup.sql")),
        "CREATE TABLE keyless (n int); INSERT INTO keyless VALUES (1)",
        "CREATE SCHEMA sales; CREATE TABLE sales.\"Odd, name\" (id int PRIMARY KEY, n int DEFAULT 5) PARTITION BY RANGE (id)",
        "CREATE TABLE sales.low PARTITION OF sales.\"Odd, name\" DEFAULT; INSERT INTO sales.\"Odd, name\" VALUES (1, NULL)");
    try (Tarn.Run run = tarn.start("ingest", url(), "--create", "--follow")) {
      tarn.await(run, "SELECT count(*) = 1 FROM items");
      execute("UPDATE keyless SET n = 2", "INSERT INTO sales.\"Odd, name\" VALUES (2, NULL)");
      tarn.await(run, "SELECT count(*) = 2 FROM sales.\"Odd, name\"");
      assertThat(tarn.expect(1, "ingest", url())).contains("Another run");
      server.prepare(programs + "pg_ctl stop -D data -m immediate");
      launch();
      execute(Files.readString(captures.resolve("changes.sql")));
      tarn.await(run, "SELECT count(*) = 1 FROM scratch WHERE id = 2");
      run.process().destroy();
      assertThat(run.result().err())
          .contains("REPLICA IDENTITY FULL", "trying again", "Applied")
          .doesNotContain("hunter2");
    }
    assertMirrored(
        "SELECT id, name, amt, free::DECIMAL(9,5), d, t, ts, extract(epoch FROM tstz)::DECIMAL(20,3), md5(bin), doc, uid, ok::TEXT, tags[2], big FROM items",
        "SELECT * FROM full_items",
        "SELECT * FROM scratch",
        "SELECT * FROM sales.\"Odd, name\"");

    execute(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots",
        "DELETE FROM items WHERE id = 4");
    assertThat(tarn.expect(1, "ingest", url(), "--create")).contains("--from-start");
    tarn.expect(0, "ingest", url(), "--create", "--from-start");
    assertMirrored("SELECT id FROM items");

    tarn.expect(0, "ingest", url(), "--drop-slot");
    assertThat(
            sourceRows(
                "SELECT slot_name FROM pg_replication_slots UNION ALL SELECT pubname FROM pg_publication"))
        .isEmpty();
  }

  @Test
  void aUserWithoutTheRightIsToldWhatToRun() throws Exception {
    execute("CREATE ROLE reader LOGIN");

    assertThat(tarn.expect(1, "ingest", url().replace("//postgres:", "//reader:")))
        .contains("ALTER ROLE reader REPLICATION");
  }
}
