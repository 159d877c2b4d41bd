package dev.tarn.bench;

import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * What 100 views on a table add to a query that none of them serves. Two warehouses have the same
 * rows and take each query in turn. The table is small, so that scanning it hides nothing.
 */
final class UnroutedBenchmark {
  private static final int ROWS = 100_000;
  private static final int WARM_UP_RUNS = 200;
  private static final int RUNS = 101;
  private static final List<String> GROUPINGS =
      List.of(
          "region",
          "channel",
          "product",
          "region, channel",
          "region, product",
          "channel, product",
          "sold_at::DATE AS day",
          "sold_at::DATE AS day, region",
          "date_trunc('month', sold_at) AS month, channel",
          "date_trunc('hour', sold_at) AS hour");
  private static final List<String> MEASURES =
      List.of(
          "sum(amount)",
          "sum(quantity)",
          "avg(amount)",
          "avg(quantity)",
          "min(amount)",
          "max(amount)",
          "max(quantity)",
          "sum(amount * quantity)",
          "sum(amount) FILTER (WHERE quantity > 10)",
          "stddev(quantity)");

  private final Session bare;
  private final Session viewed;
  private int run;

  private UnroutedBenchmark(Session bare, Session viewed) {
    this.bare = bare;
    this.viewed = viewed;
  }

  static Map<Target, Double> run(Path folder) {
    try (Engine first = Warehouses.open(folder.resolve("bare"));
        Engine second = Warehouses.open(folder.resolve("viewed"));
        Session bare = first.session(unused -> {});
        Session viewed = second.session(unused -> {})) {
      return Map.of(Target.UNROUTED, new UnroutedBenchmark(bare, viewed).mostAdded());
    }
  }

  private double mostAdded() {
    inBoth(Dashboard.TABLE);
    inBoth("INSERT INTO sales " + Dashboard.rows(0, ROWS, ROWS));
    int views = 0;
    for (String grouping : GROUPINGS) {
      for (String measure : MEASURES) {
        String query = grouping + ", count(*) AS n, " + measure + " AS measure FROM sales";
        viewed.execute(
            "CREATE ANALYTICAL VIEW v" + views++ + " AS SELECT " + query + " GROUP BY ALL");
      }
    }
    viewed.execute("REFRESH ANALYTICAL VIEWS");
    requireViewsServe();

    IntFunction<String> aggregate =
        n -> "SELECT region, sum(amount) FROM sales WHERE id >= " + n + " GROUP BY 1 ORDER BY 1";
    Measure.header("Query", "No views, ms", views + " views, ms", "Added, ms");
    IntFunction<String> afterWrite =
        n -> {
          inBoth("UPSERT INTO sales " + Dashboard.rows(n, n + 1L, ROWS));
          return aggregate.apply(n);
        };
    return Collections.max(
        List.of(
            compare("Aggregate, repeated", unused -> aggregate.apply(1)),
            compare("Aggregate, with a new constant each time", aggregate),
            compare("Aggregate, each time after a write", afterWrite),
            compare("Lookup of a new key", n -> "SELECT * FROM sales WHERE id = " + n),
            compare(
                "Median of columns that views read",
                n ->
                    "SELECT region, median(amount) + " + n + " FROM sales GROUP BY 1 ORDER BY 1")));
  }

  /** Views that the router passed over for some other reason would prove nothing. */
  private void requireViewsServe() {
    String served = "SELECT region, sum(amount) FROM sales GROUP BY 1";
    try (Result result = viewed.execute(served)) {
      if (result.views().isEmpty()) {
        throw new IllegalStateException("No view serves " + served);
      }
    }
  }

  private double compare(String name, IntFunction<String> queries) {
    List<Double> without = new ArrayList<>();
    List<Double> with = new ArrayList<>();
    for (int i = -WARM_UP_RUNS; i < RUNS; i++) {
      String query = queries.apply(++run);
      Answer expected = answer(bare, query);
      Answer found = answer(viewed, query);
      if (!found.rows().equals(expected.rows())) {
        throw new IllegalStateException("The views change the answer to " + query);
      }
      if (i >= 0) {
        without.add(expected.millis());
        with.add(found.millis());
      }
    }
    double yardstick = Measure.median(without);
    Measure.row(name, yardstick, Measure.median(with), Measure.median(with) - yardstick);
    return Measure.median(with) - yardstick;
  }

  private record Answer(Object rows, double millis) {}

  private static Answer answer(Session session, String query) {
    long start = System.nanoTime();
    Result result = session.execute(query);
    boolean isRouted = !result.views().isEmpty();
    Answer answer = new Answer(Dashboard.read(result), (System.nanoTime() - start) / 1e6);
    if (isRouted) {
      throw new IllegalStateException("A view serves " + query);
    }
    return answer;
  }

  private void inBoth(String statement) {
    bare.execute(statement);
    viewed.execute(statement);
  }
}
