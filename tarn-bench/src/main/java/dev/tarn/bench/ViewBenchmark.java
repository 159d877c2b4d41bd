package dev.tarn.bench;

import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Session;
import java.util.ArrayList;
import java.util.List;

/** Dashboard queries from fresh and stale views beside the table, and the cost of a refresh. */
final class ViewBenchmark {
  private static final int WARM_UP_PASSES = 200;
  private static final int ROUTED_PASSES = 31;

  private final Session session;
  private final long rows;
  private final int rounds;

  private ViewBenchmark(Session session, long rows, int rounds) {
    this.session = session;
    this.rows = rows;
    this.rounds = rounds;
  }

  static void run(long rows, int rounds) {
    Measure.inFolder(
        folder -> {
          try (Engine engine = Warehouses.open(folder);
              Session session = engine.session(unused -> {})) {
            new ViewBenchmark(session, rows, rounds).run();
            return folder;
          }
        });
  }

  private void run() {
    session.execute(Dashboard.TABLE);
    double load = millis(() -> Dashboard.load(session, rows));
    Dashboard.VIEWS.forEach(session::execute);
    refresh("FULL");
    passes(WARM_UP_PASSES);
    session.execute("SET view_routing = off");
    double unrouted = passes(rounds);
    session.execute("SET view_routing = on");
    double full = refresh("FULL");

    Measure.header("Work", "ms", "Times faster");
    Measure.row("Load", load, "");
    Measure.row("Query, routing off", unrouted, 1);
    compare("Query, fresh views", passes(ROUTED_PASSES), unrouted);
    requireExact();
    Measure.row("Full refresh", full, 1);
    change("recent", "id >= " + (rows - rows / 100) + " AND id % 10 = ", unrouted, full);
    change("scattered", "id % 1000 = ", unrouted, full);
  }

  /** Each round updates another 0.1% of the rows. */
  private void change(String kind, String condition, double unrouted, double full) {
    List<Double> first = new ArrayList<>();
    List<Double> later = new ArrayList<>();
    List<Double> refreshes = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      session.execute("UPDATE sales SET amount = amount + 1 WHERE " + condition + round % 10);
      first.add(passes(1));
      later.add(passes(ROUTED_PASSES));
      if (round == 0) {
        requireExact();
      }
      refreshes.add(refresh("INCREMENTAL"));
    }
    compare("Query, 0.1% " + kind + " changes, first pass", Measure.median(first), unrouted);
    compare("Query, 0.1% " + kind + " changes, later passes", Measure.median(later), unrouted);
    compare("Refresh, 0.1% " + kind + " changes", Measure.median(refreshes), full);
  }

  private static void compare(String work, double millis, double yardstick) {
    Measure.row(work, millis, yardstick / millis);
  }

  /** The mean time of a query, in the median pass over the dashboard. */
  private double passes(int count) {
    List<Double> times = new ArrayList<>();
    for (int pass = 0; pass < count; pass++) {
      times.add(millis(() -> Dashboard.QUERIES.forEach(query -> Dashboard.answer(session, query))));
    }
    return Measure.median(times) / Dashboard.QUERIES.size();
  }

  private double refresh(String mode) {
    return millis(() -> session.execute("REFRESH " + mode + " ANALYTICAL VIEWS"));
  }

  private void requireExact() {
    for (String query : Dashboard.QUERIES) {
      boolean isRouted = !session.execute(query).views().isEmpty();
      Object routed = Dashboard.answer(session, query);
      session.execute("SET view_routing = off");
      if (!isRouted || !routed.equals(Dashboard.answer(session, query))) {
        throw new IllegalStateException("Not routed, or answered wrongly: " + query);
      }
      session.execute("SET view_routing = on");
    }
  }

  private static double millis(Runnable work) {
    return 1000 * Measure.seconds(work);
  }
}
