package dev.tarn.server.jobs;

import static dev.tarn.server.TestServer.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Table;
import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Session;
import dev.tarn.lake.LakeStore;
import dev.tarn.server.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobsTest {
  @TempDir Path folder;

  @Test
  void viewsFollowAPipelineThatSharesItsTableAndFailuresStopNothing() throws IOException {
    Path log = Files.writeString(folder.resolve("log.json"), "{\"id\":1,\"qty\":1}\n");
    Path good = write("good.yaml", "source: log.json\ntable: t\nmap: {/qty: n}");
    Path waiting = write("waiting.yaml", "source: later.csv\ntable: t");
    try (TestServer tarn = new TestServer(folder.resolve("w"), Map.of(), good, waiting)) {
      String often = " TBLPROPERTIES ('refresh.interval' = '100ms') AS ";
      tarn.sql(
          "CREATE TABLE t (id INT PRIMARY KEY, n INT, s STRING);"
              + "INSERT INTO t VALUES (0, 0, 'x');"
              + ("CREATE ANALYTICAL VIEW broken" + often + "SELECT sum(s::INT) AS total FROM t;")
              + ("CREATE ANALYTICAL VIEW low" + often + "SELECT id, sum(n) AS n FROM t GROUP BY 1;")
              + ("CREATE ANALYTICAL VIEW high" + often + "SELECT sum(n) AS total FROM low;")
              + "CREATE ANALYTICAL VIEW manual TBLPROPERTIES ('refresh.interval' = 'off')"
              + " AS SELECT count(*) AS n FROM t");
      eventually(() -> assertThat(tarn.sql("FROM high")).isEqualTo("[[1]]"));

      tarn.sql("INSERT INTO t (id, n) VALUES (2, 10)");
      tarn.post("/api/records?table=t", "{\"id\":3,\"n\":100}").ok();
      append(log, "{\"id\":4,\"qty\":1000}\n{\"id\":5,\"qty\":10000,\"s\":\"1\"}\n");
      eventually(() -> assertThat(tarn.sql("FROM high")).isEqualTo("[[11111]]"));
      assertThat(tarn.sql("SELECT state FROM sys.views WHERE name = 'manual'"))
          .contains("UNUSABLE");
      assertThat(tarn.get("/api/pipelines").ok().at("/pipelines/1/problem").asText())
          .contains("later.csv");
      assertThat(tarn.get("/api/views").ok().findValuesAsText("problem"))
          .anyMatch(text -> text.contains("broken"));
      assertThat(tarn.get("/health").ok().get("status").asText()).isEqualTo("degraded");
      eventually(
          () ->
              assertThat(tarn.get("/metrics").text())
                  .contains(
                      "tarn_pipeline_changes_total{pipeline=\"good\"} 3.0",
                      "tarn_posted_changes_total 1.0",
                      "tarn_table_rows{table=\"t\"} 6.0",
                      "tarn_view_lag_seconds{view=\"high\"} 0.0",
                      "tarn_failing_jobs 2.0"));

      write("later.csv", "id,n,s\n0,100000,2\n");
      eventually(() -> assertThat(tarn.sql("FROM broken")).isEqualTo("[[3]]"));
      eventually(() -> assertThat(tarn.get("/health").ok().get("status").asText()).isEqualTo("ok"));
      assertThat(tarn.sql("SELECT count(*) FROM sys.queries WHERE sql LIKE 'REFRESH%'"))
          .isEqualTo("[[0]]");
    }
  }

  @Test
  void aPipelinesErrorRecordIsReplayedByItsRules() throws IOException {
    write("log.json", "{\"id\":1,\"qty\":5000000000}\n");
    prepare("CREATE TABLE t (id INT PRIMARY KEY, n INT)");
    Path pipeline = write("shop.yaml", "source: log.json\ntable: t\nmap: {/qty: n}");
    try (TestServer tarn = new TestServer(folder.resolve("w"), Map.of(), pipeline)) {
      eventually(
          () ->
              assertThat(tarn.get("/api/errors").ok().at("/errors/0/pipeline").asText())
                  .isEqualTo("shop"));
      tarn.sql("ALTER TABLE t ALTER COLUMN n TYPE BIGINT");
      tarn.post("/api/errors/replay", "{\"pipeline\": \"shop\"}").ok();
      assertThat(tarn.sql("FROM t")).isEqualTo("[[1,5000000000]]");
    }
  }

  @Test
  void anEndlessRefreshHoldsUpNeitherOtherViewsNorItsDrop() {
    prepare(
        "CREATE TABLE t AS SELECT range AS n FROM range(100000)",
        "CREATE ANALYTICAL VIEW endless AS SELECT max(hash(a.n, b.n, c.n)) AS h FROM t a, t b, t c");
    try (TestServer tarn = new TestServer(folder.resolve("w"), Map.of())) {
      tarn.sql("CREATE ANALYTICAL VIEW quick AS SELECT count(*) AS n FROM t");
      eventually(() -> assertThat(tarn.sql("FROM quick")).isEqualTo("[[100000]]"));
      prepare("DROP ANALYTICAL VIEW endless");
      assertThat(tarn.sql("SELECT name FROM sys.views")).isEqualTo("[[\"quick\"]]");
    }
  }

  @Test
  void rowsExpireInATableThatNobodyWrites() {
    prepare(
        "CREATE TABLE events (n INT) TBLPROPERTIES ('log.ttl' = '3s')",
        "INSERT INTO events VALUES (1)");
    try (TestServer tarn = new TestServer(folder.resolve("w"), Map.of())) {
      eventually(() -> assertThat(tarn.sql("SELECT count(*) FROM events")).isEqualTo("[[0]]"));
      tarn.post(
              "/api/sql",
              "CREATE ANALYTICAL VIEW v TBLPROPERTIES ('refresh.interval' = 'soon') AS FROM events")
          .isRefused(400, "INVALID_PROPERTY", "'refresh.interval' cannot be 'soon'");
    }
  }

  @ParameterizedTest
  @CsvSource({"catalog.uri, 0", "other, 1"})
  void upkeepTakesNoTableOfASharedCatalog(String setting, int expected) {
    prepare("CREATE TABLE t (n INT)");
    try (LakeStore store = LakeStore.open(folder.resolve("w"))) {
      List<Table> taken = new CopyOnWriteArrayList<>();
      store.relayWritersThrough(
          table -> {
            taken.add(table);
            return Optional.empty();
          });
      TableUpkeep upkeep = new TableUpkeep(store, Settings.NONE.with(Map.of(setting, "given")));
      upkeep.tick();
      upkeep.stop(Duration.ofMinutes(1));
      assertThat(taken).hasSize(expected);
    }
  }

  @Test
  void aPipelineShowsNoPasswordAndAnUnfitOneIsRefusedAtOnce() throws IOException {
    Path database =
        write("db.yaml", "source: postgres://me:s3cret@127.0.0.1:1/shop?password=s3cret");
    assertThat(read(database).get(0).publicSources())
        .containsExactly("postgres://127.0.0.1:1/shop");
    Path pipe = write("pipe.yaml", "source: '-'\ntable: t");
    assertThatThrownBy(() -> read(pipe))
        .hasMessageContainingAll("pipe.yaml", "a file, a folder or a URL");
    Path aimless = write("aimless.yaml", "source: a.csv");
    assertThatThrownBy(() -> read(aimless)).hasMessageContainingAll("aimless.yaml", "Name a table");
  }

  private List<PipelineSpec> read(Path file) {
    return PipelineSpec.read(List.of(file), folder.resolve("w"), name -> Optional.empty());
  }

  private void prepare(String... statements) {
    try (Engine engine = Warehouses.open(folder.resolve("w"));
        Session session = engine.session(notice -> {})) {
      List.of(statements).forEach(session::execute);
    }
  }

  @CanIgnoreReturnValue
  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  private static void append(Path file, String text) throws IOException {
    Files.writeString(file, text, StandardOpenOption.APPEND);
  }
}
