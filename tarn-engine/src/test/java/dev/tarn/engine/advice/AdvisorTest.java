package dev.tarn.engine.advice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.TestWarehouse;
import dev.tarn.engine.routing.Answer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdvisorTest {
  private static final String JOINED = " FROM orders o JOIN stores s ON o.store = s.store";
  private static final List<String> DASHBOARD =
      List.of(
          "SELECT count(*), sum(amt) FROM orders",
          "SELECT status, count(*) FROM orders GROUP BY status",
          "SELECT status, avg(amt) FROM orders WHERE channel = 'web' GROUP BY 1",
          "SELECT channel, sum(amt), max(amt) FROM orders WHERE status IN ('paid', 'sent') GROUP BY ALL",
          "SELECT date_trunc('month', placed), sum(amt) FROM orders GROUP BY 1 ORDER BY 1",
          "SELECT placed::DATE, count(*) FROM orders WHERE placed >= '2026-02-01' AND placed < '2026-03-01' GROUP BY 1",
          "SELECT dayname(placed), avg(qty) FROM orders GROUP BY 1",
          "SELECT hour(placed), count(*) FROM orders GROUP BY 1",
          "SELECT sum(amt) FROM orders WHERE placed >= current_date - 3650",
          "SELECT store, sum(amt) AS total FROM orders GROUP BY 1 ORDER BY total DESC, 1 LIMIT 5",
          "SELECT count(DISTINCT store) FROM orders WHERE status = 'new'",
          "SELECT sum(amt) FILTER (WHERE status = 'paid') / sum(amt) FROM orders",
          "SELECT status, channel, sum(qty * amt) FROM orders GROUP BY ROLLUP (status, channel)",
          "SELECT count(*) FROM orders WHERE amt > 200",
          "SELECT \"group\", stddev(amt), min(amt) FROM orders GROUP BY 1",
          "SELECT s.region, sum(o.amt)" + JOINED + " GROUP BY 1",
          "SELECT s.region, o.status, count(*) FROM stores s, orders o WHERE s.store = o.store GROUP BY 1, 2",
          "SELECT year(o.placed), sum(o.amt)" + JOINED + " WHERE s.region = 'north' GROUP BY 1",
          "WITH d AS (SELECT placed::DATE AS d, sum(amt) AS a FROM orders GROUP BY 1) SELECT d, sum(a) OVER (ORDER BY d) FROM d",
          "SELECT s.region, count(o.id) FROM stores s LEFT JOIN orders o USING (store) GROUP BY 1");

  private TestWarehouse warehouse;

  @BeforeEach
  void load(@TempDir Path folder) {
    warehouse = new TestWarehouse(folder);
    warehouse.run(
        """
        CREATE TABLE orders (id BIGINT PRIMARY KEY, store INT, status STRING, channel STRING, "group" INT,
          placed TIMESTAMP, qty INT, amt DECIMAL(12,2));
        CREATE TABLE stores (store INT PRIMARY KEY, region STRING);
        INSERT INTO stores SELECT i, ['north', 'south', 'east'][1 + i % 3] FROM range(22) r(i);
        INSERT INTO orders SELECT i, hash(i, 1) % 20, ['new', 'paid', 'sent'][1 + i % 3], ['web', 'shop'][1 + i % 2], i % 5,
          TIMESTAMP '2026-01-01' + to_minutes(i * 3), i % 7, hash(i, 2) % 25000 / 100 FROM range(40000) r(i)
        """);
  }

  @AfterEach
  void close() {
    warehouse.close();
  }

  @Test
  void aFewViewsServeADashboardFromBeforeARestart() {
    List<Answer> expected = DASHBOARD.stream().map(sql -> Answer.of(warehouse, sql)).toList();
    warehouse.reopen();

    List<Recommendation> advice = Advice.follow(warehouse);

    assertThat(advice).hasSizeBetween(1, DASHBOARD.size() / 2);
    for (int i = 0; i < DASHBOARD.size(); i++) {
      Answer answer = Answer.of(warehouse, DASHBOARD.get(i));
      answer.assertSameAs(expected.get(i), "query " + i);
      assertThat(answer.isRouted()).as(DASHBOARD.get(i)).isTrue();
    }
    for (Recommendation view : advice) {
      long rows =
          (Long)
              warehouse.value("SELECT row_count FROM sys.views WHERE name = '" + view.name() + "'");
      assertThat(view.estimatedRows()).as(view.statement()).isBetween(rows / 2, rows * 2);
    }
    assertThat(advice.stream().flatMap(view -> view.queries().stream()))
        .containsExactlyInAnyOrderElementsOf(DASHBOARD);
    assertThat(Advice.follow(warehouse)).noneMatch(row -> row.action().equals("create"));
  }

  @Test
  void oddQueriesSpoilNeitherTheAdviceNorItsViews() {
    List<String> served =
        List.of(
            "SELECT qty, count(*) FROM orders GROUP BY qty",
            "SELECT sum(CAST(replace(status, 'new', '1') AS INT)) FROM orders WHERE status = 'new'");
    served.forEach(warehouse::run);
    warehouse.run(
        """
        SELECT 1 FROM stores GROUP BY ();
        SELECT qty, count(*) FILTER (WHERE placed > now()) FROM orders GROUP BY qty;
        SELECT to_days(qty), count(*) FROM orders GROUP BY 1
        """);

    Advice.follow(warehouse);

    assertThat(served).allMatch(sql -> Answer.of(warehouse, sql).isRouted());
  }

  @Test
  void aViewAsLargeAsItsTableIsLeftOutAndAnUnusedOneIsNamed() {
    warehouse.run(
        """
        CREATE ANALYTICAL VIEW idle AS SELECT qty, count(*) FROM orders GROUP BY 1;
        CREATE ANALYTICAL VIEW shown AS SELECT channel, count(*) FROM orders GROUP BY 1;
        REFRESH ALL ANALYTICAL VIEWS;
        SELECT * FROM shown;
        SELECT id, sum(amt) FROM orders GROUP BY id;
        SELECT median(amt) FROM orders
        """);

    assertThat(Advice.follow(warehouse))
        .extracting(Recommendation::statement)
        .containsExactly("DROP ANALYTICAL VIEW idle");
  }
}
