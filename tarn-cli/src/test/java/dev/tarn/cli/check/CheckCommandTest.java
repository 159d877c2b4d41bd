package dev.tarn.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Invocation;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.TableName;
import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckCommandTest {
  @TempDir Path warehouse;

  @BeforeEach
  void load() {
    sql(
        """
        CREATE TABLE sales (id INT PRIMARY KEY, region STRING, amount DOUBLE, note STRING);
        INSERT INTO sales SELECT i, nullif('r' || i % 3, 'r0'), i / 7, md5(i::STRING) FROM range(20000) t(i);
        CREATE ANALYTICAL VIEW totals AS SELECT region, count(*) AS n, sum(amount) AS amount, stddev(amount) AS spread FROM sales GROUP BY 1;
        CREATE ANALYTICAL VIEW overall AS SELECT max(n) AS n FROM totals;
        CREATE ANALYTICAL VIEW middle AS SELECT region, median(id) AS id FROM sales GROUP BY 1;
        REFRESH ANALYTICAL VIEWS;
        UPDATE sales SET amount = 0.1 WHERE id % 100 = 0;
        REFRESH ANALYTICAL VIEWS
        """);
  }

  @Test
  void soundViewsPassFreshOrStale() {
    assertThat(Invocation.of(warehouse, "check").out())
        .isEqualTo(
            """
            sound    sales: 20,000 rows read, keys unique
            sound    middle: as many rows as its query gives
            sound    totals: equal to its tables as of its last refresh
            sound    overall: equal to its tables as of its last refresh
            No faults.
            """);
    sql("DELETE FROM sales WHERE id < 500");
    Invocation stale = Invocation.of(warehouse, "check");
    assertThat(stale.out()).contains("totals: equal to its tables", "middle: not compared");
    assertThat(stale.status()).isZero();
  }

  @Test
  void aWrongViewIsFoundAndRebuilt() {
    try (Engine engine = Warehouses.open(warehouse)) {
      Table totals = engine.store().table(TableName.of("totals")).orElseThrow();
      try (TableWriter writer = totals.writer()) {
        writer.truncate();
        writer.commit(Commit.of("damage"));
      }
    }
    Invocation found = Invocation.of(warehouse, "check");
    assertThat(found.out()).contains("faulty   totals: 3 of its groups differ");
    assertThat(found.status()).isEqualTo(1);
    assertThat(Invocation.of(warehouse, "check", "--repair").out())
        .contains("rebuilt  totals", "No faults.");
    assertThat(sql("SELECT sum(n) AS n FROM totals")).isEqualTo("n\n20000\n");
  }

  @Test
  void aViewThatLostItsFilesIsRebuilt() throws IOException {
    Files.delete(largestFile("totals"));
    assertThat(Invocation.of(warehouse, "check").out()).contains("faulty   totals");
    assertThat(Invocation.of(warehouse, "check", "--repair").out()).contains("rebuilt  totals");
    assertThat(sql("SELECT sum(n) AS n FROM totals")).isEqualTo("n\n20000\n");
  }

  @Test
  void oneFlippedBitFailsQueriesAndTheCheckUntilTheFileIsBack() throws IOException {
    Path file = largestFile("sales");
    byte[] sound = Files.readAllBytes(file);
    byte[] damaged = sound.clone();
    damaged[damaged.length / 2] ^= 4;
    Files.write(file, damaged);
    assertThat(Invocation.of(warehouse, "sql", "-e", "SELECT max(hash(sales)) FROM sales").status())
        .isEqualTo(1);
    Invocation check = Invocation.of(warehouse, "check", "--repair");
    assertThat(check.out())
        .contains("faulty   sales", file.getFileName().toString())
        .doesNotContain("rebuilt");
    assertThat(check.status()).isEqualTo(1);
    Files.write(file, sound);
    assertThat(Invocation.of(warehouse, "check").status()).isZero();
  }

  private Path largestFile(String table) {
    String query =
        "SELECT arg_max(path, record_count) FROM sys.files WHERE content = 'data' AND table_name = '"
            + table
            + "'";
    return Path.of(sql(query).lines().skip(1).findFirst().orElseThrow().replaceFirst("^file:", ""));
  }

  private String sql(String script) {
    Invocation run = Invocation.of(warehouse, "sql", "--format", "csv", "-e", script);
    assertThat(run.status()).as(run.err()).isZero();
    return run.out();
  }
}
