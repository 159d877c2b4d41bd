package dev.tarn.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.servers.PostgresProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PostgresIT extends SqlMirrorTestBase {
  private PostgresProcess server;

  @Override
  void stopServer() {
    server.close();
  }

  @Override
  void startServer() throws Exception {
    if (System.getProperty("user.name").equals("root")) {
      Files.setOwner(
          serverFolder.resolve("server.key"),
          serverFolder
              .getFileSystem()
              .getUserPrincipalLookupService()
              .lookupPrincipalByName("postgres"));
    }
    Path rules =
        Files.writeString(
            serverFolder.resolve("hba"),
            "host all postgres 127.0.0.1/32 trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n");
    server =
        new PostgresProcess(
            serverFolder,
            "fsync=off",
            "hba_file=" + rules,
            "ssl=on",
            "ssl_cert_file=../server.pem",
            "ssl_key_file=../server.key");
    administer("CREATE ROLE app LOGIN REPLICATION PASSWORD '" + Logins.PASSWORD + "'");
    administer("CREATE DATABASE shop OWNER app");
  }

  private void administer(String sql) throws SQLException {
    try (Connection connection = server.connect()) {
      connection.createStatement().execute(sql);
    }
  }

  /** The killed server's processes take a moment to let go of its memory. */
  private void crashAndRestart() {
    server.close();
    for (int tries = 1; true; tries++) {
      try {
        server.start();
        return;
      } catch (IllegalStateException e) {
        assertThat(tries).as("%s", e).isLessThan(20);
      }
    }
  }

  @Override
  Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:" + server.port() + "/shop", "app", Logins.PASSWORD);
  }

  @Override
  String url() {
    return Logins.url("postgres", server.port(), "shop", serverFolder);
  }

  @Override
  String everyType() {
    return "c1 bool, c2 int2, c3 int8, c4 real, c5 float8, c6 numeric, c7 numeric(12,2), c8 numeric(9), c9 text, d1 varchar(9),"
        + " d2 char(2), d3 interval, d4 inet, d5 xml, d6 date, d7 time(2), d8 timestamp, d9 timestamp(0), e1 timestamptz, e2 json,"
        + " e3 jsonb, e4 uuid, e5 bytea, e6 int[], e7 text[], e8 cidr";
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
      crashAndRestart();
      execute(Files.readString(captures.resolve("changes.sql")));
      tarn.await(run, "SELECT count(*) = 1 FROM scratch WHERE id = 2");
      run.process().destroy();
      assertThat(run.ending().said())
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
    administer("CREATE ROLE reader LOGIN PASSWORD 'other'");
    assertStrangersAreRefused(url());
    tarn.setVariable("PGPASSWORD", "other");

    assertThat(tarn.expect(1, "ingest", url().replaceFirst("app:.*@", "reader@")))
        .contains("ALTER ROLE reader REPLICATION");
  }

  @Test
  void valuesThatTheConnectorWouldLoseAreRightOrAreErrors() throws Exception {
    String rows =
        "INSERT INTO odd SELECT # + i, d::date, n::numeric, 1.5, '{{1},{2}}' FROM (VALUES (1, 'infinity', '1e-20'), (2, '-infinity', '-0.5'),"
            + " (3, '0044-03-15 BC', NULL), (4, '1500-02-03', '100'), (5, NULL, 'NaN')) v(i, d, n)";
    execute(
        "CREATE TABLE odd (id int PRIMARY KEY, d date DEFAULT '2026-03-04', n numeric DEFAULT 1.5, p numeric(5,2) NOT NULL, grid int[][])",
        rows.replace("#", "0"));
    assertThat(tarn.expect(3, "ingest", url(), "--create"))
        .contains("Leaving out public.odd.grid", "NaN");
    execute(
        rows.replace("#", "10"),
        "INSERT INTO odd (id, p) VALUES (6, 1); DELETE FROM odd WHERE id = 6");
    assertThat(tarn.expect(3, "ingest", url(), "--create")).contains("NaN");

    assertThat(tarn.rows("SELECT id % 10, d, n::DOUBLE, p, count(*) FROM odd GROUP BY ALL"))
        .containsExactly(
            "1|infinity|1e-20|1.50|2",
            "2|-infinity|-0.5|1.50|2",
            "3|0044-03-15 (BC)|null|1.50|2",
            "4|1500-02-03|100.0|1.50|2");
  }

  @Test
  void arraysArriveWholeOrAsErrorsAndARestoredCopyNoticesWhatItMissed() throws Exception {
    String rows =
        """
        INSERT INTO lists VALUES
          (#1, '[0:2]={1,NULL,-3}', ARRAY['a,b', 'q"\\{', '', 'NULL', NULL], '{sad}', '{t,f}',
            '{NaN,-1e-7}', '{1.5}', '{2026-01-02,infinity}', '{"2026-01-02 03:04:05.5+02"}'),
          (#2, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
        INSERT INTO lists (id, ints) VALUES (#3, '{{1},{2}}');
        INSERT INTO lists (id, texts) VALUES (#4, '{{a},{b}}');
        INSERT INTO lists (id, moods) VALUES (#5, '{{sad},{sad}}');
        INSERT INTO lists (id, prices) VALUES (#6, '{NaN}')
        """;
    execute(
        "CREATE TYPE mood AS ENUM ('sad')",
        "CREATE TABLE lists (id int PRIMARY KEY, ints int[], texts text[], moods mood[], flags bool[],"
            + " reals float8[], prices numeric(5,2)[], days date[], moments timestamptz[])",
        rows.replace("#", "1"));
    tarn.expect(3, "ingest", url(), "--create");
    Path checkpoint;
    try (Stream<Path> files = Files.walk(folder.resolve("warehouse/.sources"))) {
      checkpoint = files.filter(file -> file.endsWith("checkpoint.json")).findAny().orElseThrow();
    }
    byte[] backedUp = Files.readAllBytes(checkpoint);
    execute(
        rows.replace("#", "2"),
        "INSERT INTO lists (id, ints) SELECT 7, array_agg(hashint4(i)) FROM generate_series(1, 9000) i",
        "UPDATE lists SET flags = '{t}' WHERE id = 7");
    tarn.expect(3, "ingest", url(), "--create");

    assertThat(
            tarn.rows(
                "SELECT id % 10, * EXCLUDE (id, texts), to_json(texts), count(*) FROM lists WHERE id > 10 GROUP BY ALL"))
        .containsExactly(
            "1|[1, NULL, -3]|[sad]|[true, false]|[nan, -1e-07]|[1.50]|[2026-01-02, infinity]"
                + "|['2026-01-02 01:04:05.5+00']|[\"a,b\",\"q\\\"\\\\{\",\"\",\"NULL\",null]|2",
            "2|[]|null|null|null|null|null|null|null|2");
    assertThat(tarn.rows("SELECT len(ints), flags FROM lists WHERE id = 7"))
        .containsExactly("9000|[true]");
    assertThat(tarn.rows("SELECT count(*) FROM sys.errors")).containsExactly("8");

    Files.write(checkpoint, backedUp);
    assertThat(tarn.expect(1, "ingest", url())).contains("moved past", "--from-start");
  }

  @Test
  void aNewSnapshotTakesThePlaceOfTheOldRowsInOneCommit() throws Exception {
    execute("CREATE TABLE big (id int PRIMARY KEY); INSERT INTO big VALUES (-1)");
    tarn.expect(0, "ingest", url(), "--create");
    String versions = "SELECT max(version) FROM sys.snapshots WHERE table_name = 'big'";
    long before = Long.parseLong(tarn.rows(versions).get(0));
    // The stream never sees these, which are more than one poll holds.
    execute(
        "DO $$ BEGIN EXECUTE (SELECT format('ALTER PUBLICATION %I DROP TABLE big', pubname) FROM pg_publication); END $$",
        "DELETE FROM big; INSERT INTO big SELECT generate_series(1, 110000)");

    tarn.expect(0, "ingest", url(), "--snapshot", "big");

    assertThat(tarn.rows("SELECT count(*), min(id) FROM big")).containsExactly("110000|1");
    assertThat(tarn.rows(versions)).containsExactly("" + (before + 1));
  }
}
