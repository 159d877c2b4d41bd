package dev.tarn.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionTest {
  @TempDir Path folder;
  private TestWarehouse warehouse;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @BeforeEach
  void open() {
    warehouse = new TestWarehouse(folder);
    warehouse.run("CREATE TABLE t (id BIGINT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 0)");
  }

  @AfterEach
  void close() {
    threads.shutdown();
    warehouse.close();
  }

  @Test
  void countsChangedRows() {
    Session session = warehouse.session();
    assertThat(session.execute("INSERT INTO t SELECT i, 0 FROM range(2, 6) r(i);").changedRows())
        .hasValue(4);
    assertThat(session.execute("UPDATE t SET id = id + 1 WHERE id > 2").changedRows()).hasValue(3);
    assertThat(session.execute("DELETE FROM t WHERE id < 0").changedRows()).hasValue(0);
    assertThat(session.execute("CHECKPOINT").changedRows()).isEmpty();
    assertThat(session.execute("CHECKPOINT").hasRows()).isFalse();
    assertThat(session.execute("FROM t LIMIT 0").hasRows()).isTrue();
  }

  @Test
  void rowsStreamAndACancelEndsOnlyTheRunningStatement() {
    try (Result result = warehouse.session().execute("FROM range(1000000000000)")) {
      assertThat(result.next()).isTrue();
      warehouse.session().cancel();
      assertThatThrownBy(result::next).hasMessageContaining("cancelled");
    }
    assertThat(warehouse.value("SELECT error_code FROM sys.queries WHERE sql LIKE 'FROM range%'"))
        .isEqualTo("CANCELLED");
  }

  @Test
  void aCancelledInsertChangesNothingAndFreesTheTable() {
    Future<?> insert =
        threads.submit(
            () -> warehouse.run("INSERT INTO t SELECT i, 0 FROM range(2, 1000000000000) r(i)"));
    while (!insert.isDone()) {
      warehouse.session().cancel();
      Thread.onSpinWait();
    }
    assertThatThrownBy(insert::get).hasMessageContaining("cancelled");
    assertThat(warehouse.value("INSERT INTO t VALUES (2, 0); SELECT count(*) FROM t"))
        .isEqualTo(2L);
  }

  @Test
  void concurrentUpdatesLoseNothing() throws Exception {
    List<Future<?>> workers = new ArrayList<>();
    for (int worker = 0; worker < 3; worker++) {
      workers.add(
          threads.submit(
              () -> {
                try (Session session = warehouse.engine().session(notice -> {})) {
                  TestWarehouse.run(session, "UPDATE t SET n = n + 1;".repeat(10));
                }
              }));
    }
    for (Future<?> worker : workers) {
      worker.get();
    }
    assertThat(warehouse.value("SELECT n FROM t")).isEqualTo(30);
  }

  @Test
  void showPartitionsListsEmptyRangesToo() {
    warehouse.run(
        "CREATE TABLE p (id INT PRIMARY KEY) PARTITION BY HASH PARTITIONS 2, RANGE (PARTITION VALUES < 50, PARTITION VALUE = 70); INSERT INTO p VALUES (34); CHECKPOINT");
    assertThat(warehouse.run("SHOW PARTITIONS p"))
        .map(row -> row.subList(0, 4).toString())
        .containsExactly("[VALUES < 50, 1, 1, 1]", "[VALUE = 70, null, 0, 0]");
  }

  @Test
  void settingsBelongToOneSession() {
    warehouse.run("CREATE SCHEMA other; USE other; SET TIME ZONE 'Asia/Tokyo'");
    try (Session second = warehouse.engine().session(notice -> {})) {
      assertThat(
              TestWarehouse.run(second, "SELECT hour(TIMESTAMPTZ '2026-01-01 00:00:00Z') FROM t"))
          .containsExactly(List.of(0L));
    }
    assertThat(warehouse.session().relations())
        .containsEntry("public.t", List.of("id", "n"))
        .containsKey("sys.tables");
  }

  @Test
  void aFailureNamesWhereItsStatementStarts() {
    assertThatThrownBy(() -> warehouse.run("SELECT 1;\n-- next\n  INSERT INTO t\nVALUES (1, 1)"))
        .hasMessageStartingWith("line 3, column 3: ");
    assertThatThrownBy(
            () ->
                warehouse.run(
                    "SELECT 1; SELECT if(i < 500000, 1, error('late')) FROM range(600000) r(i)"))
        .hasMessageStartingWith("line 1, column 11: late");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(\"a b\" INT, \"not\" STRING DEFAULT 'it''s', d DATE NOT NULL DEFAULT '2026-01-31', b BINARY"
            + " DEFAULT '\\x00a', l DOUBLE[] DEFAULT [1.5, NULL], z TIMESTAMPTZ(3)) WITH ('bucket.num' = 2)"
            + " PARTITIONED BY (month(d), truncate(2, \"not\"), \"a b\")",
        "(a INT, b STRING, c DECIMAL(5,2) DEFAULT -1.5, PRIMARY KEY (a, b)) PARTITION BY HASH (b)"
            + " PARTITIONS 2 RANGE (PARTITION VALUES <= (-1, ''), PARTITION VALUE = (0, 'x'),"
            + " PARTITION (1, 'a') < VALUES) STORED AS KUDU COMMENT 'ours'",
        "(a INT PRIMARY KEY) PARTITION BY RANGE (a)",
        "(a INT PRIMARY KEY) PARTITION BY RANGE (a) ()"
      })
  void showCreateTableCreatesTheSameTable(String definition) {
    String ddl =
        (String)
            warehouse.value(
                "CREATE TABLE \"my table\" " + definition + "; SHOW CREATE TABLE `my table`");
    List<List<Object>> columns = warehouse.run("DESCRIBE `my table`");
    assertThat(warehouse.value("DROP TABLE `my table`; " + ddl + "; SHOW CREATE TABLE `my table`"))
        .isEqualTo(ddl);
    assertThat(warehouse.run("DESCRIBE `my table`")).isEqualTo(columns);
  }

  @Test
  void aSchemaMayBeNamedLikeOneOfDuckDbsDatabases() {
    for (String schema : List.of("temp", "memory", "system")) {
      try (Session session = warehouse.engine().session(notice -> {})) {
        String script =
            """
            CREATE SCHEMA @;
            CREATE TABLE @.t (id INT PRIMARY KEY, n INT);
            INSERT INTO @.t VALUES (1, 1), (2, 2);
            CREATE VIEW @.v AS FROM @.t;
            CREATE ANALYTICAL VIEW @.a AS SELECT count(*) AS c FROM @.t;
            REFRESH ANALYTICAL VIEW @.a;
            UPDATE @.t SET n = t.n + 10 WHERE id = 2;
            USE @;
            SELECT (SELECT count(*) FROM t), (SELECT c FROM @.a), max(v.n) FROM @.v
            """;
        assertThat(TestWarehouse.run(session, script.replace("@", schema)))
            .hasToString("[[2, 2, 12]]");
      }
    }
  }
}
