package dev.tarn.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.QueryLog;
import dev.tarn.lake.io.Disk;
import dev.tarn.servers.PostgresProcess;
import dev.tarn.servers.SeaweedProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A catalog in PostgreSQL over files in S3. */
class PostgresOnS3IT extends SharedCatalogContract {
  @TempDir static Path servers;
  private static SeaweedProcess s3;
  private static PostgresProcess postgres;
  private static DelegateFileIO io;

  private final String name = "w" + UUID.randomUUID();
  private final String location = SeaweedProcess.BUCKET + "/" + name;

  @BeforeAll
  static void startServers() throws Exception {
    servers.toFile().setExecutable(true, false);
    postgres = new PostgresProcess(Files.createDirectory(servers.resolve("postgres")), "fsync=off");
    s3 = new SeaweedProcess(servers.resolve("s3"));
    io = openStore();
  }

  @AfterAll
  static void stopServers() {
    try (PostgresProcess database = postgres;
        SeaweedProcess store = s3;
        FileIO files = io) {
      io = null;
    }
  }

  @Override
  Map<String, String> settings() {
    return Settings.of(s3.settings())
        .with(Map.of("catalog.uri", postgres.jdbcUrl()))
        .with(Map.of("storage.location", location, "catalog.name", name))
        .all();
  }

  @Override
  int catalogPort() {
    return postgres.port();
  }

  @Override
  String commitRequest() {
    return "UPDATE iceberg_tables.*COMMIT";
  }

  @Override
  List<String> storedFiles() {
    List<String> files = new ArrayList<>();
    io.listPrefix(location + "/").forEach(file -> files.add(file.location()));
    return files;
  }

  @Test
  void aQueryMayNeedMoreThanTheCacheHolds() {
    machine()
        .run(
            "CREATE TABLE t (id INT PRIMARY KEY, v STRING) WITH ('bucket.num' = '8', 'format-version' = '2')",
            "INSERT INTO t SELECT i, md5(i::STRING) FROM range(20000) AS r(i)",
            "DELETE FROM t WHERE id % 10 = 0");
    Machine small = machine("storage.cache-size", "100kB");

    assertThat(small.rows("SELECT count(DISTINCT v) FROM t")).containsExactly("18000");
    assertThat(small.rows("SELECT sum(size_bytes) > 300000 FROM sys.files"))
        .containsExactly("true");
    assertThat(
            Disk.list(small.folder.resolve("cache/0")).stream()
                .mapToLong(file -> file.toFile().length())
                .sum())
        .isBetween(1L, 102_400L);
    small.run("UPDATE t SET v = 'x' WHERE id < 100", "OPTIMIZE t");
    assertThat(small.rows("SELECT count(DISTINCT v) FROM t")).containsExactly("17911");
  }

  @Test
  void aStoreThatGoesAwayFailsStatementsUntilItIsBack() throws IOException {
    machine().run(CREATE, "INSERT INTO t VALUES (1, 1)");
    try (FaultyLink link = new FaultyLink(s3.port());
        Machine machine =
            machine(
                "s3.endpoint", "http://127.0.0.1:" + link.port(),
                "s3.retry.num-retries", "0",
                "storage.cache-size", "0")) {
      assertThat(machine.rows(ALL)).containsExactly("1 1");

      link.cut();
      assertFails(ErrorCode.STORE_UNAVAILABLE, () -> machine.rows(ALL));
      assertFails(ErrorCode.STORE_UNAVAILABLE, () -> machine.run("UPSERT INTO t VALUES (1, 2)"));
      link.restore();
      machine.run("INSERT INTO t VALUES (2, 2)");

      assertThat(machine.rows(ALL)).containsExactly("1 1", "2 2");
    }
  }

  @Test
  void wrongKeysAndMissingFilesAreNamed() {
    Machine writer = machine();
    writer.run(CREATE, "INSERT INTO t VALUES (1, 1)");
    String file = writer.rows("SELECT path FROM sys.files").get(0);
    io.deleteFile(file);

    assertThatThrownBy(() -> machine().rows(ALL))
        .hasMessageContaining(file + ", which does not exist");
    assertThatThrownBy(() -> machine("s3.secret-access-key", "hush").rows(ALL))
        .hasMessageContaining("check the s3 settings")
        .hasMessageNotContaining("hush");
  }

  @Test
  void errorsAndQueriesAreKeptInPostgres() {
    ErrorLog.ErrorRecord error =
        new ErrorLog.ErrorRecord(
            null, "file", "7", 7, "MALFORMED_RECORD", "bad", "a\0b", Instant.EPOCH);
    Machine first = machine();
    first.store.errors().add(List.of(error, error));
    first.rows("SELECT 42");
    first
        .store
        .queries()
        .add(
            List.of(
                new QueryLog.Entry(Instant.EPOCH, "q", "public", 1, 0, Map.of(), null, "rita")));
    first.close();

    Machine second = machine();
    assertThat(second.rows("SELECT user_name FROM sys.queries WHERE sql = 'q'"))
        .containsExactly("rita");
    assertThat(second.rows("SELECT line, record FROM sys.errors")).containsExactly("7 a\ufffdb");
    assertThat(second.rows("SELECT sql FROM sys.queries")).contains("SELECT 42");
    second.store.errors().remove(List.of(error));
    assertThat(second.store.errors().records()).isEmpty();
  }

  @Test
  void icebergsJdbcCatalogSharesTheTables() throws IOException {
    Machine machine = machine();
    machine.run(CREATE, "INSERT INTO t VALUES (1, 1), (2, 2)");

    try (JdbcCatalog other = new JdbcCatalog(properties -> openStore(), null, true)) {
      other.initialize(name, Map.of("uri", postgres.jdbcUrl(), "warehouse", location));
      org.apache.iceberg.Table table = other.loadTable(TableIdentifier.of("public", "t"));
      assertThat(table.currentSnapshot().summary()).containsEntry("total-records", "2");
      org.apache.iceberg.Table own =
          other.createTable(TableIdentifier.of("theirs", "t"), table.schema(), table.spec());
      table.newScan().planFiles().forEach(task -> own.newAppend().appendFile(task.file()).commit());
      assertThat(machine().rows("FROM theirs.t ORDER BY id")).containsExactly("1 1", "2 2");
      table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    }

    assertThat(machine().rows(ALL)).isEmpty();
  }

  @Test
  void aRestCatalogServesTablesInS3() throws Exception {
    try (RestServer rest = RestServer.start(temp.resolve("rest"), location, openStore())) {
      String uri = rest.settings().get("catalog.uri");
      try (Machine first = machine("catalog.uri", uri);
          Machine second = machine("catalog.uri", uri)) {
        first.run(CREATE, "INSERT INTO t VALUES (1, 1), (2, 2)");
        second.run("DELETE FROM t WHERE id = 1", "OPTIMIZE t", "VACUUM t");

        assertThat(first.rows(ALL)).containsExactly("2 2");
        assertThat(rest.catalog().loadTable(TableIdentifier.of("public", "t")).location())
            .startsWith(location);
      }
    }
  }

  private static DelegateFileIO openStore() {
    return new S3Provider().open(Settings.of(s3.settings()).under("s3"));
  }

  @Test
  void theModuleDoesNotNeedTheCallersClassLoader() {
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    thread.setContextClassLoader(ClassLoader.getPlatformClassLoader());
    try (FileIO store = openStore()) {
      assertThat(store.newInputFile(location + "/none").exists()).isFalse();
    } finally {
      thread.setContextClassLoader(usual);
    }
  }
}
