package dev.tarn.engine.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.TestWarehouse;
import dev.tarn.engine.routing.RandomQueries.Shape;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random schemas, views, changes and queries. Each query is answered with and without routing, and
 * each refreshed view is compared with its own query. {@code -Dfuzz.queries} and {@code
 * -Dfuzz.seed} set the size and the first seed.
 */
class RoutingFuzzTest {
  private static final int VIEWS = 4;
  private static final int ROUNDS = 5;
  private static final int QUERIES_A_ROUND = 40;

  private int asked;
  private int routed;
  private int refreshes;
  private int incremental;

  @Test
  void routingAndRefreshNeverChangeAnAnswer(@TempDir Path folder) {
    int wanted = Integer.getInteger("fuzz.queries", 800);
    for (long seed = Long.getLong("fuzz.seed", 1); asked < wanted; seed++) {
      try (TestWarehouse warehouse = new TestWarehouse(folder.resolve("seed-" + seed))) {
        new Trial(warehouse, seed).run();
      }
    }
    System.out.printf(
        Locale.ROOT,
        "%,d queries, %.1f%% routed; %,d refreshes, %.1f%% incremental%n",
        asked,
        100.0 * routed / asked,
        refreshes,
        100.0 * incremental / refreshes);
    assertThat(routed).as("queries that were routed").isGreaterThan(asked / 3);
    assertThat(incremental).as("refreshes that were incremental").isGreaterThan(refreshes / 3);
  }

  private final class Trial {
    private final TestWarehouse warehouse;
    private final long seed;
    private final Random random;
    private final RandomShop shop;
    private final RandomQueries queries;
    private final Map<String, String> statements = new LinkedHashMap<>();
    private final List<Shape> shapes = new ArrayList<>();
    private final String zone;

    Trial(TestWarehouse warehouse, long seed) {
      this.warehouse = warehouse;
      this.seed = seed;
      this.random = new Random(new Random(seed).nextLong());
      this.shop = new RandomShop(random);
      this.queries = new RandomQueries(random);
      this.zone =
          List.of("UTC", "UTC", "America/New_York", "Asia/Kathmandu").get(random.nextInt(4));
    }

    void run() {
      setZone(zone);
      shop.create().forEach(this::execute);
      for (int i = 0; i < VIEWS; i++) {
        shapes.add(queries.shape());
        statements.put("v" + i, queries.view("v" + i, shapes.get(i), shop.isKeyed()));
      }
      // A view over a view.
      String column = statements.get("v0").contains(" AS k0") ? "k0" : "a0 IS NULL";
      statements.put(
          "v9",
          "CREATE ANALYTICAL VIEW v9 AS SELECT "
              + column
              + " AS k, count(*) AS n FROM v0 GROUP BY 1");
      statements.values().forEach(this::execute);
      for (int round = 0; round < ROUNDS; round++) {
        setZone(zone);
        for (String view : statements.keySet()) {
          if (round == 0 || random.nextInt(3) > 0) {
            refresh(view);
          }
        }
        IntStream.range(0, random.nextInt(7)).forEach(unused -> execute(shop.change()));
        if (random.nextInt(5) == 0) {
          warehouse.reopen();
        }
        setZone(random.nextInt(6) == 0 ? "Europe/Berlin" : zone);
        ask("SELECT " + column + ", count(*) FROM v0 GROUP BY 1");
        for (int i = 1; i < QUERIES_A_ROUND; i++) {
          ask(queries.query(shapes.get(random.nextInt(VIEWS))));
        }
      }
    }

    private void refresh(String view) {
      String statement = statements.get(view);
      boolean bounded = statement.contains("SEQUENCE COLUMN") && random.nextInt(5) == 0;
      execute(
          "REFRESH ANALYTICAL VIEW " + view + (bounded ? " FROM 0 TO " + random.nextInt(200) : ""));
      List<Object> status =
          warehouse
              .run("SELECT state, last_refresh_mode FROM sys.views WHERE name = '" + view + "'")
              .get(0);
      refreshes++;
      incremental += status.get(1).equals("INCREMENTAL") ? 1 : 0;
      if (status.get(0).equals("FRESH")) {
        String query = statement.substring(statement.indexOf(" AS SELECT") + " AS".length());
        Answer.of(warehouse, "SELECT * FROM " + view)
            .assertSameAs(Answer.unrouted(warehouse, query), context(statement));
      } else {
        assertThat(bounded || statement.contains("'sequence'"))
            .as(context(statement + " is " + status))
            .isTrue();
      }
    }

    private void ask(String query) {
      Answer expected = Answer.unrouted(warehouse, query);
      Answer answer = Answer.of(warehouse, query);
      asked++;
      String context =
          context(query + "\nrouted to " + answer.views().stream().map(statements::get).toList());
      if (query.matches(".* ORDER BY [^)]*(\\(\\*\\)[^)]*)?")) {
        answer.assertSameOrderAs(expected, context);
      } else {
        answer.assertSameAs(expected, context);
      }
      if (answer.isRouted()) {
        routed++;
      } else if (random.nextInt(4) == 0) {
        // Falling back is safe, but must not hide rewrites that are wrong.
        assertThat(warehouse.run("EXPLAIN " + query).toString())
            .as(context)
            .doesNotContain("not valid by itself", "would change", "from it failed");
      }
    }

    private void setZone(String name) {
      execute("SET TimeZone = '" + name + "'");
    }

    private void execute(String sql) {
      try {
        warehouse.run(sql);
      } catch (RuntimeException e) {
        throw new AssertionError(context(sql + "\n" + statements.values()), e);
      }
    }

    private String context(String what) {
      return ("seed " + seed + ": " + what).replace("%", "%%");
    }
  }
}
