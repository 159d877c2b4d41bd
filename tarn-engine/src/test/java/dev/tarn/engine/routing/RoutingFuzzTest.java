package dev.tarn.engine.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.duckdb.Rows;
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
 * Random schemas, views, changes and queries. Each answer, and each refreshed view, is compared
 * with plain DuckDB tables that took the same changes. {@code -Dfuzz.queries} and {@code
 * -Dfuzz.seed} set the size and the first seed.
 */
public class RoutingFuzzTest {
  private static final int VIEWS = 4;
  private static final int ROUNDS = 5;
  private static final int QUERIES_A_ROUND = 100;

  // Asking Tarn's tables too takes as long again, and these are enough to hold them to plain
  // DuckDB.
  private static final int ALSO_UNROUTED = 1_000;

  private int asked;
  private int routed;
  private int refreshes;
  private int incremental;

  protected TestWarehouse warehouse(Path folder) {
    return new TestWarehouse(folder);
  }

  protected int defaultQueries() {
    return 1_000;
  }

  @Test
  protected void routingAndRefreshNeverChangeAnAnswer(@TempDir Path folder) {
    int wanted = Integer.getInteger("fuzz.queries", defaultQueries());
    for (long seed = Long.getLong("fuzz.seed", 1); asked < wanted; seed++) {
      try (TestWarehouse warehouse = warehouse(folder.resolve("seed-" + seed));
          DuckDb duck = DuckDb.open(folder);
          DuckConnection plain = duck.connect()) {
        plain.execute("SET threads = 1; CREATE SCHEMA public; USE public");
        new Trial(warehouse, plain, seed).run();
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
    private final DuckConnection plain;
    private final long seed;
    private final Random random;
    private final RandomShop shop;
    private final RandomQueries queries;
    private final Map<String, String> statements = new LinkedHashMap<>();
    private final List<Shape> shapes = new ArrayList<>();
    private final String zone;

    Trial(TestWarehouse warehouse, DuckConnection plain, long seed) {
      this.plain = plain;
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
      shop.create().forEach(this::executeOnBoth);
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
              + " AS k, count(*) AS n, count("
              + (statements.get("v0").contains(" AS a0") ? "a0" : "k0")
              + ") AS known FROM v0 GROUP BY 1");
      statements.values().forEach(this::execute);
      for (int round = 0; round < ROUNDS; round++) {
        setZone(zone);
        for (String view : statements.keySet()) {
          if (round == 0 || random.nextInt(3) > 0) {
            refresh(view);
          }
        }
        IntStream.range(0, random.nextInt(7)).forEach(unused -> executeOnBoth(shop.change()));
        if (random.nextInt(5) == 0) {
          warehouse.reopen();
        }
        setZone(random.nextInt(6) == 0 ? "Europe/Berlin" : zone);
        String overView = "SELECT " + column + ", count(*) FROM v0 GROUP BY 1";
        ask(overView, Answer.unrouted(warehouse, overView));
        for (int i = 1; i < QUERIES_A_ROUND; i++) {
          String query = queries.query(shapes.get(random.nextInt(VIEWS)));
          ask(query, plainAnswer(query));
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
        Answer expected =
            view.equals("v9") ? Answer.unrouted(warehouse, query) : plainAnswer(query);
        Answer.of(warehouse, "SELECT * FROM " + view).assertSameAs(expected, context(statement));
      } else {
        assertThat(bounded || statement.contains("'sequence'"))
            .as(context(statement + " is " + status))
            .isTrue();
      }
    }

    private void ask(String query, Answer expected) {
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
        if (asked <= ALSO_UNROUTED) {
          Answer.unrouted(warehouse, query).assertSameAs(answer, context);
        }
      } else if (random.nextInt(10) == 0) {
        // Falling back is safe, but must not hide rewrites that are wrong.
        assertThat(warehouse.run("EXPLAIN " + query).toString())
            .as(context)
            .doesNotContain("not valid by itself", "would change", "from it failed");
      }
    }

    private Answer plainAnswer(String query) {
      try (Rows rows = plain.query(query)) {
        return Answer.of(rows, List.of());
      }
    }

    private void executeOnBoth(String sql) {
      execute(sql);
      if (!sql.matches("(CHECKPOINT|OPTIMIZE|VACUUM).*")) {
        plain.execute(
            sql.replace("UPSERT", "INSERT OR REPLACE")
                .replaceFirst("(PARTITIONED BY .*|WITH \\('bucket.*)", ""));
      }
    }

    private void setZone(String name) {
      executeOnBoth("SET TimeZone = '" + name + "'");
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
