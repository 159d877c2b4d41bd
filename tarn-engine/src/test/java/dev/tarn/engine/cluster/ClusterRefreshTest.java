package dev.tarn.engine.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.Session;
import dev.tarn.engine.script.ScriptRunner;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterRefreshTest {
  private static final String SALES =
      """
      CREATE TABLE shops (shop INT PRIMARY KEY, city STRING);
      INSERT INTO shops SELECT i, 'city ' || i % 3 FROM range(6) r(i);
      CREATE TABLE sales (id BIGINT PRIMARY KEY, shop INT, amount DECIMAL(9,2), tags STRING[]);
      INSERT INTO sales SELECT i, nullif(i % 8, 7), i * 0.25, ['t' || i % 2] FROM range(9000) r(i);
      """;

  @TempDir Path folder;

  @Test
  void passesTheRefreshScript() {
    try (ClusterWarehouse warehouse = new ClusterWarehouse(folder, 2)) {
      new ScriptRunner(warehouse).run("view-refresh.slt");
      assertThat(warehouse.cluster().jobs()).anyMatch(job -> job.startsWith("Refreshing"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT shop, tags, count(*), sum(amount), count(DISTINCT id % 5) FROM sales GROUP BY ALL",
        "SELECT shop, min(amount), max(id), round(stddev(amount), 4) FROM sales GROUP BY ALL",
        "SELECT city, sum(amount), min(id) FROM sales LEFT JOIN shops USING (shop) GROUP BY ALL",
        "SELECT city, count(*), count(id) FROM shops LEFT JOIN sales USING (shop) GROUP BY ALL",
        "SELECT a.shop, sum(b.amount) FROM sales a JOIN sales b ON a.id = b.id + 1 GROUP BY ALL",
        "SELECT id, amount FROM sales WHERE id % 7 = 0"
      })
  void followsChangesAsTheQueryWould(String query) {
    try (ClusterWarehouse warehouse = new ClusterWarehouse(folder, 6)) {
      warehouse.run(SALES + "CREATE ANALYTICAL VIEW v AS " + query);
      List<String> changes =
          List.of(
              "SELECT 1",
              "DELETE FROM sales WHERE id < 20 OR shop = 3; UPDATE shops SET city = 'x' WHERE shop = 1",
              "UPSERT INTO sales SELECT i, 3, -i, [] FROM range(8900, 9100) r(i); CHECKPOINT sales;"
                  + " DELETE FROM shops WHERE shop = 2");
      for (String change : changes) {
        List<List<Object>> expected = warehouse.run(change + "; " + unrouted(query));
        warehouse.notices().clear();

        assertThat(warehouse.run("REFRESH ANALYTICAL VIEW v; FROM v ORDER BY ALL"))
            .isEqualTo(expected);
        assertThat(warehouse.notices())
            .singleElement()
            .asString()
            .contains(change.equals("SELECT 1") ? "in full" : "incrementally")
            .endsWith("(on Spark)");
      }
    }
  }

  @Test
  void saysWhenAQueryCannotBeDivided() {
    try (ClusterWarehouse warehouse = new ClusterWarehouse(folder, 2)) {
      warehouse.run(SALES + "CREATE ANALYTICAL VIEW v AS SELECT median(id) AS m FROM sales");

      assertThat(warehouse.run("REFRESH ANALYTICAL VIEW v; FROM v"))
          .containsExactly(List.of(4499.5));
      assertThat(warehouse.notices()).last().asString().contains("on this machine, because");
      assertThat(warehouse.cluster().jobs()).isEmpty();
    }
  }

  @Test
  void aCancelledRefreshChangesNothing() {
    try (ClusterWarehouse warehouse = new ClusterWarehouse(folder, 2)) {
      warehouse.run(SALES + "CREATE ANALYTICAL VIEW v AS SELECT count(*) AS n FROM sales");
      warehouse
          .cluster()
          .beforeJob(
              job ->
                  Optional.of(warehouse.session())
                      .filter(unused -> job.startsWith("Refreshing"))
                      .ifPresent(Session::cancel));

      assertThatThrownBy(() -> warehouse.run("REFRESH ANALYTICAL VIEW v"))
          .hasMessageContaining("cancelled");
      try (TableVersion view = warehouse.store().table(TableName.of("v")).orElseThrow().current()) {
        assertThat(view.number()).isZero();
      }
    }
  }

  private static String unrouted(String query) {
    return "SET view_routing = off; FROM (" + query + ") ORDER BY ALL";
  }
}
