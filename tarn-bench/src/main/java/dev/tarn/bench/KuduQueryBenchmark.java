package dev.tarn.bench;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.settings.Settings;
import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.kudulocal.LocalKudu;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A grouping query on a Kudu table, with and without a view in Kudu. */
final class KuduQueryBenchmark {
  private static final String QUERY = "SELECT region, sum(amt) FROM orders GROUP BY 1 ORDER BY 1";
  private static final int CHANGES = 10_000;

  // Kudu keeps new rows in memory for minutes, where it reads them far more slowly than on disk.
  private static final List<String> FLUSH_SOON =
      List.of("--flush_threshold_secs=1", "--flush_upper_bound_ms=1000");
  private static final Duration SETTLING = Duration.ofSeconds(8);

  private final Session session;
  private final int rounds;

  private KuduQueryBenchmark(Session session, int rounds) {
    this.session = session;
    this.rounds = rounds;
  }

  static void run(int rows, int rounds) {
    Measure.header(
        "Table",
        "No view, ms",
        "Fresh view, ms",
        "Stale view, ms",
        "Refresh, ms",
        "Full refresh, ms");
    try (LocalKudu cluster = LocalKudu.start(1, FLUSH_SOON, Map.of())) {
      Settings settings = Settings.of(Map.of("kudu.masters", cluster.masters()));
      for (boolean exclusive : List.of(false, true)) {
        Measure.inFolder(
            folder -> {
              try (Engine engine = Warehouses.open(folder, settings, notice -> {});
                  Session session = engine.session(notice -> {})) {
                new KuduQueryBenchmark(session, rounds).measure(rows, exclusive);
                return folder;
              }
            });
      }
    }
  }

  private void measure(int rows, boolean exclusive) {
    run(
        "CREATE TABLE orders (id BIGINT PRIMARY KEY, custid INT, region STRING, amt DECIMAL(12,2),"
            + " note STRING) STORED AS KUDU TBLPROPERTIES ('kudu.exclusive' = '"
            + exclusive
            + "') AS SELECT i, i % 1000, 'region ' || i % 8, i % 9999, md5(i::STRING) FROM range("
            + rows
            + ") r(i)");
    run(
        "CREATE ANALYTICAL VIEW totals PRIMARY KEY (region, custid) STORED AS KUDU"
            + " AS SELECT region, custid, sum(amt) FROM orders GROUP BY 1, 2");
    LockSupport.parkNanos(SETTLING.toNanos());
    List<List<Double>> times = Stream.<List<Double>>generate(ArrayList::new).limit(5).toList();
    for (int round = 0; round < rounds; round++) {
      times.get(4).add(millis("REFRESH FULL ANALYTICAL VIEW totals"));
      IntStream.range(0, 10).forEach(warming -> run(QUERY));
      times.get(1).add(millis(QUERY));
      run("UPDATE orders SET amt = amt + 1 WHERE id % " + rows / CHANGES + " = " + round);
      times.get(2).add(millis(QUERY));
      times.get(3).add(millis("REFRESH ANALYTICAL VIEW totals"));
      List<Object> routed = run(QUERY);
      run("SET view_routing = off");
      times.get(0).add(millis(QUERY));
      if (!run(QUERY).equals(routed)) {
        throw new IllegalStateException("The view gives another answer than its table");
      }
      run("SET view_routing = on");
    }
    Measure.row(
        Stream.concat(
                Stream.of(exclusive ? "Exclusive" : "Shared"), times.stream().map(Measure::median))
            .toArray());
    run("DROP TABLE orders CASCADE");
  }

  private double millis(String sql) {
    return 1000 * Measure.seconds(() -> run(sql));
  }

  @CanIgnoreReturnValue
  private List<Object> run(String sql) {
    List<Object> cells = new ArrayList<>();
    try (Result result = session.execute(sql)) {
      while (result.next()) {
        cells.add(result.value(0) + " " + result.value(1));
      }
    }
    return cells;
  }
}
