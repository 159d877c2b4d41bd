package dev.tarn.kudu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.engine.TestWarehouse;
import dev.tarn.engine.script.ScriptRunner;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.PartitionSchema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestCluster.class)
class ViewsInKuduTest {
  private static final String TOTALS = "SELECT g, sum(n) AS total FROM t GROUP BY g";

  @TempDir Path folder;
  private TestWarehouse warehouse;
  private Runnable beforeCommit = () -> {};
  private boolean kill;

  @BeforeEach
  void open() {
    warehouse =
        new TestWarehouse(
            folder,
            embedded ->
                Intercept.dyingAtCommit(
                    TestCluster.around(embedded, folder),
                    () -> {
                      beforeCommit.run();
                      return kill;
                    }));
  }

  @AfterEach
  void close() {
    if (warehouse != null) {
      warehouse.close();
    }
  }

  @Test
  void arcadiasExamplesAreRealKuduTables() throws Exception {
    script(
        """
        statement ok
        CREATE TABLE sales (seq_id BIGINT PRIMARY KEY, custid INT, region STRING, sale_year INT,
          sale_month INT, sale_day INT, amt DECIMAL(10,2)) PARTITION BY HASH PARTITIONS 2 STORED AS KUDU

        statement ok
        INSERT INTO sales SELECT i, i % 2, ['north', NULL][1 + i % 2], 2026, 1, 1, i FROM range(53, 68) r(i)

        notice ^$
        CREATE ANALYTICAL VIEW sales_aview_simple PRIMARY KEY (custid, sale_year, sale_month, sale_day)
          PARTITION BY HASH(custid) PARTITIONS 2, RANGE(sale_year, sale_month, sale_day)
          SEQUENCE COLUMN seq_id STORED AS KUDU
          AS (SELECT custid, sale_year, sale_month, sale_day, sum(amt) FROM sales GROUP BY 1, 2, 3, 4)

        statement ok
        CREATE ANALYTICAL VIEW sales_aview_nested PRIMARY KEY (custid, region, sale_year, sale_month, sale_day)
          PARTITION BY HASH(custid) PARTITIONS 2, HASH(region) PARTITIONS 4, RANGE(sale_year, sale_month, sale_day)
          SEQUENCE COLUMN seq_id STEP SIZE 10 STORED AS KUDU
          AS (SELECT custid, region, sale_year, sale_month, sale_day, sum(amt) FROM sales GROUP BY 1, 2, 3, 4, 5)

        statement ok
        REFRESH ALL ANALYTICAL VIEWS

        query
        SELECT DISTINCT state, last_refresh_mode FROM sys.views
        ----
        FRESH|FULL
        """);
    TestCluster.upsert("tarn::public.sales", 70L, 1, "", 2026, 1, 1, new BigDecimal("1000.00"));
    TestCluster.delete("tarn::public.sales", 54L);
    String queries =
        """
        routed sales_aview_simple
        SELECT custid, sum(amt) FROM sales GROUP BY 1
        ----
        0|366
        1|1480

        routed sales_aview_nested
        SELECT region, sum(amt) FROM sales GROUP BY 1
        ----
        north|366
        NULL|480
        (empty)|1000
        """;
    script(queries);
    script(
        """
        notice nested incrementally: 1 change\\n.*simple incrementally
        REFRESH ALL ANALYTICAL VIEWS

        query
        SELECT DISTINCT state, last_refresh_mode FROM sys.views
        ----
        FRESH|INCREMENTAL

        pruned sales_aview_nested 0.125
        SELECT sum(amt) FROM sales WHERE custid = 0 AND region = 'north'
        ----
        366
        """);
    script(queries);

    KuduTable nested = TestCluster.client().openTable("tarn::public.sales_aview_nested");
    assertThat(nested.getPartitionSchema().getHashBucketSchemas())
        .extracting(PartitionSchema.HashBucketSchema::getNumBuckets)
        .containsExactly(2, 4);
    assertThat(nested.getPartitionSchema().getRangeSchema().getColumnIds())
        .map(
            id ->
                nested
                    .getSchema()
                    .getColumnByIndex(nested.getSchema().getColumnIndex(id))
                    .getName())
        .containsExactly("_tarn_range", "sale_year", "sale_month", "sale_day");
    assertThat(nested.getFormattedRangePartitions(10_000)).hasSize(3);
    assertThat(
            TestCluster.rows(
                nested.getName(),
                "seq_id_range",
                "custid",
                "region",
                "_tarn_null_region",
                "_tarn_count"))
        .containsExactlyInAnyOrder(
            "50-59|0|north|0|2",
            "50-59|1||1|4",
            "60-69|0|north|0|4",
            "60-69|1||1|4",
            "70-79|1||0|1");
    assertThat(TestCluster.rows("tarn::public.sales_aview_simple", "custid", "_tarn_count"))
        .containsExactlyInAnyOrder("0|6", "1|9");

    warehouse.run("DROP TABLE sales CASCADE");
    assertThat(TestCluster.client().getTablesList().getTablesList()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"KUDU, ICEBERG, ICEBERG", "ICEBERG, KUDU, KUDU"})
  void aViewJoinsBothStores(String facts, String names, String view) {
    script(
        String.format(
            Locale.ROOT,
            """
            statement ok
            CREATE TABLE t STORED AS ICEBERG AS SELECT i AS id, i %% 2 AS g, i AS n FROM range(20) r(i)

            statement ok
            CREATE TABLE facts (id INT PRIMARY KEY, g INT, n INT) STORED AS %s AS FROM t

            statement ok
            CREATE TABLE names (g INT PRIMARY KEY, name STRING) STORED AS %s AS VALUES (0, 'even'), (1, 'odd')

            statement ok
            CREATE ANALYTICAL VIEW v PRIMARY KEY (name) STORED AS %s
            AS SELECT name, max(n) AS most FROM facts JOIN names USING (g) GROUP BY name

            statement ok
            REFRESH ANALYTICAL VIEW v

            statement ok
            DELETE FROM facts WHERE id = 19

            statement ok
            UPDATE names SET name = NULL WHERE g = 0

            routed v
            SELECT name, max(n) FROM facts JOIN names USING (g) GROUP BY name
            ----
            NULL|18
            odd|17

            notice incrementally
            REFRESH ANALYTICAL VIEW v

            query
            FROM v
            ----
            NULL|18
            odd|17
            """,
            facts,
            names,
            view));
  }

  @Test
  void noReaderSeesHalfARefreshAndAKilledOneCanBeRunAgain() throws Exception {
    create("", "");
    warehouse.run("DELETE FROM t WHERE g = 0; INSERT INTO t VALUES (100, 9, 1)");
    List<List<Object>> refreshed = warehouse.run("FROM v ORDER BY g");
    List<List<Object>> meanwhile = new ArrayList<>();
    beforeCommit =
        () -> {
          try (TestWarehouse other = TestCluster.warehouse(folder)) {
            meanwhile.addAll(other.run("FROM v ORDER BY g"));
          }
        };
    killRefresh();
    assertThat(TestCluster.rows("tarn::public.v", "g")).contains("9").doesNotContain("0");
    assertThat(meanwhile).isEqualTo(refreshed);
    warehouse.reopen();
    assertThat(warehouse.run("FROM v ORDER BY g")).isEqualTo(refreshed);

    // The next refresh has no change to group 9, so only undoing the killed one removes it.
    warehouse.run("DELETE FROM t WHERE id = 100; REFRESH ANALYTICAL VIEW v");
    assertRefreshed("INCREMENTAL");
    assertThat(TestCluster.rows("tarn::public.v", "g")).containsExactlyInAnyOrder("1", "2", "3");
  }

  @Test
  void aSessionThatAllowsStalenessDoesNotLookForChanges() {
    create("", "");
    warehouse.run("DELETE FROM t WHERE id = 19; SET staleness_period = 10");
    assertThat(warehouse.run("EXPLAIN " + TOTALS).get(0).get(2))
        .asString()
        .startsWith("not checked");
    assertThat(warehouse.value("SELECT sum(n)::INT FROM t")).isEqualTo(190);
    assertThat(warehouse.value("SET staleness_period = 0; SELECT sum(n)::INT FROM t"))
        .isEqualTo(171);
  }

  @Test
  void whenTheBasesHistoryIsGoneTheRefreshIsFull() {
    create("TBLPROPERTIES ('kudu.table.history_max_age_sec' = '3')", "");
    warehouse.run("UPDATE t SET n = 500 WHERE id = 1");
    await("SELECT detail LIKE '%not known%' FROM sys.views");
    script("unrouted not known\n" + TOTALS + "\n----\n0|40\n1|544\n2|50\n3|55");
    warehouse.run("REFRESH ANALYTICAL VIEW v");
    assertRefreshed("FULL");
  }

  @Test
  void aViewOutlivesItsOwnHistoryUnlessARefreshWasLeftHalfDone() {
    create("", "TBLPROPERTIES ('kudu.table.history_max_age_sec' = '3')");
    await("SELECT now() > last_refresh_at + INTERVAL 4 SECONDS FROM sys.views");
    warehouse.reopen();
    assertRefreshed("FULL");

    warehouse.run("INSERT INTO t VALUES (100, 9, 1)");
    killRefresh();
    await("SELECT state = 'UNUSABLE' FROM sys.views");
    warehouse.run("DELETE FROM t WHERE id = 100; REFRESH ANALYTICAL VIEW v");
    assertRefreshed("FULL");
  }

  @Test
  void manySequenceRangesShareFewPartitions() throws Exception {
    create("", "SEQUENCE COLUMN n STEP SIZE 1 TBLPROPERTIES ('kudu.sequence_partitions' = '2')");
    warehouse.run(
        "INSERT INTO t VALUES (100, 0, NULL), (101, 0, -1), (102, 0, 9223372036854775807 - 1000);"
            + " REFRESH ANALYTICAL VIEW v");
    assertRefreshed("INCREMENTAL");
    assertThat(warehouse.value("SELECT count(*) FROM sys.view_ranges")).isEqualTo(23L);
    assertThat(TestCluster.client().openTable("tarn::public.v").getRangePartitions(10_000))
        .hasSizeBetween(3, 12);
  }

  @Test
  void aGroupBeyondKudusLimitsLeavesTheViewAsItWas() {
    script(
        """
        statement ok
        CREATE TABLE t (id INT PRIMARY KEY, g STRING) AS VALUES (1, 'a')

        statement ok
        CREATE ANALYTICAL VIEW v PRIMARY KEY (g) STORED AS KUDU AS SELECT g, count(*) FROM t GROUP BY g

        statement ok
        REFRESH ANALYTICAL VIEW v

        statement ok
        INSERT INTO t VALUES (2, 'b'), (3, repeat('x', 20000))

        statement error VALUE_OUT_OF_RANGE.*a key 16 KiB
        REFRESH ANALYTICAL VIEW v

        query
        FROM v
        ----
        a|1
        """);
  }

  private void create(String tableClauses, String viewClauses) {
    warehouse.run(
        "CREATE TABLE t (id INT PRIMARY KEY, g INT, n BIGINT) STORED AS KUDU "
            + tableClauses
            + "; INSERT INTO t SELECT i, i % 4, i FROM range(20) r(i);"
            + " CREATE ANALYTICAL VIEW v PRIMARY KEY (g) STORED AS KUDU "
            + viewClauses
            + " AS "
            + TOTALS
            + "; REFRESH ANALYTICAL VIEW v");
  }

  private void killRefresh() {
    kill = true;
    assertThatThrownBy(() -> warehouse.run("REFRESH ANALYTICAL VIEW v"))
        .hasMessageContaining("killed");
    kill = false;
    beforeCommit = () -> {};
  }

  private void assertRefreshed(String mode) {
    assertThat(warehouse.value("SELECT last_refresh_mode FROM sys.views")).isEqualTo(mode);
    assertThat(warehouse.run("FROM v"))
        .containsExactlyInAnyOrderElementsOf(warehouse.run("SET view_routing = off; " + TOTALS));
    warehouse.run("SET view_routing = on");
  }

  private void await(String condition) {
    for (int tries = 0; !warehouse.value(condition).equals(true); tries++) {
      assertThat(tries).as(condition).isLessThan(300);
      LockSupport.parkNanos(200_000_000);
    }
  }

  private void script(String text) {
    new ScriptRunner(warehouse).run("script", text.lines().toList());
  }
}
