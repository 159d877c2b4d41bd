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
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Dashboard queries from fresh and stale views beside the table, and the cost of a refresh. */
final class ViewBenchmark implements AutoCloseable {
  private static final int WARM_UP_PASSES = 200;
  private static final int ROUTED_PASSES = 101;

  private final Engine engine;
  private final Session session;
  private final long rows;
  private final int rounds;

  /** The medians after a change, in milliseconds. */
  private record Stale(double slowest, double firstPass, double laterPass, double refresh) {}

  private ViewBenchmark(Path folder, long rows, int rounds) {
    this.engine = Warehouses.open(folder);
    this.session = engine.session(unused -> {});
    this.rows = rows;
    this.rounds = rounds;
  }

  static Map<Target, Double> run(Path folder, long rows, int rounds) {
    try (ViewBenchmark small = new ViewBenchmark(folder.resolve("small"), rows / 10, rounds);
        ViewBenchmark large = new ViewBenchmark(folder.resolve("large"), rows, rounds)) {
      small.load();
      large.load();
      List<Double> onSmall = new ArrayList<>();
      List<Double> onLarge = new ArrayList<>();
      for (int pass = 0; pass < ROUTED_PASSES; pass++) {
        onSmall.add(small.passes(1));
        onLarge.add(large.passes(1));
      }
      return large.compare(Measure.median(onLarge), Measure.median(onSmall));
    }
  }

  private void load() {
    session.execute(Dashboard.TABLE);
    Dashboard.load(session, rows);
    Dashboard.VIEWS.forEach(session::execute);
    Measure.settle();
    refresh("FULL");
    passes(WARM_UP_PASSES);
    Measure.settle();
  }

  private Map<Target, Double> compare(double fresh, double freshOnATenth) {
    session.execute("SET view_routing = off");
    double unrouted = passes(rounds);
    session.execute("SET view_routing = on");
    double full = median(rounds, () -> refresh("FULL"));
    requireExact();
    Stale recent = change("id >= " + (rows - rows / 100) + " AND id % 10 = ");
    Stale scattered = change("id % 1000 = ");

    Measure.header("Work", "ms", "Times faster");
    row("Query, routing off", unrouted, unrouted);
    row("Query, fresh views", fresh, unrouted);
    Measure.row("Query, fresh views, a tenth of the rows", freshOnATenth, "");
    row("Full refresh", full, full);
    rows("Recent changes", recent, unrouted, full);
    rows("Scattered changes", scattered, unrouted, full);
    return Map.of(
        Target.ROUTED, unrouted / fresh,
        Target.ROUTED_GROWTH, fresh / freshOnATenth,
        Target.STALE, unrouted / recent.firstPass,
        Target.REFRESH, full / recent.refresh);
  }

  /** Each round updates another 0.1% of the rows. One more comes first, to warm up and to check. */
  private Stale change(String condition) {
    List<Stale> times = new ArrayList<>();
    for (int round = 0; round <= rounds; round++) {
      session.execute("UPDATE sales SET amount = amount + 1 WHERE " + condition + round % 10);
      Measure.settle();
      List<Double> first = Dashboard.QUERIES.stream().map(this::time).toList();
      double firstPass = first.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
      double later = passes(ROUTED_PASSES);
      if (round == 0) {
        requireExact();
        refresh("INCREMENTAL");
      } else {
        times.add(new Stale(Collections.max(first), firstPass, later, refresh("INCREMENTAL")));
      }
    }
    requireExact();
    Function<Function<Stale, Double>, Double> median =
        part -> Measure.median(times.stream().map(part).toList());
    return new Stale(
        median.apply(Stale::slowest),
        median.apply(Stale::firstPass),
        median.apply(Stale::laterPass),
        median.apply(Stale::refresh));
  }

  private static void rows(String kind, Stale times, double unrouted, double full) {
    row(kind + ": query, first pass", times.firstPass, unrouted);
    row(kind + ": slowest query of that pass", times.slowest, unrouted);
    row(kind + ": query, later passes", times.laterPass, unrouted);
    row(kind + ": incremental refresh", times.refresh, full);
  }

  private static void row(String work, double millis, double yardstick) {
    Measure.row(work, millis, yardstick / millis);
  }

  /** The mean time of a query, in the median pass over the dashboard. */
  private double passes(int count) {
    return median(
        count, () -> Dashboard.QUERIES.stream().mapToDouble(this::time).average().orElseThrow());
  }

  private static double median(int count, Supplier<Double> time) {
    return Measure.median(Stream.generate(time).limit(count).toList());
  }

  private double time(String query) {
    return 1000 * Measure.seconds(() -> Dashboard.answer(session, query));
  }

  private double refresh(String mode) {
    return 1000 * Measure.seconds(() -> session.execute("REFRESH " + mode + " ANALYTICAL VIEWS"));
  }

  private void requireExact() {
    for (String query : Dashboard.QUERIES) {
      Result result = session.execute(query);
      boolean isRouted = !result.views().isEmpty();
      Object routed = Dashboard.read(result);
      session.execute("SET view_routing = off");
      if (!isRouted || !routed.equals(Dashboard.answer(session, query))) {
        throw new IllegalStateException("Not routed, or answered wrongly: " + query);
      }
      session.execute("SET view_routing = on");
    }
  }

  @Override
  public void close() {
    try (engine) {
      session.close();
    }
  }
}
