package dev.tarn.bench;

import dev.tarn.core.type.Values;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Group and sum over a table, beside DuckDB on a plain Parquet file that it wrote itself. */
final class ScanBenchmark {
  private static final String QUERY =
      "SELECT region, count(*), sum(amount) FROM sales GROUP BY 1 ORDER BY 1";
  private static final int RUNS = 41;

  private ScanBenchmark() {}

  static Map<Target, Double> run(Path folder, long rows) {
    Map<Target, Double> ratios = new EnumMap<>(Target.class);
    try (Engine engine = Warehouses.open(folder.resolve("warehouse"));
        Session session = engine.session(unused -> {});
        DuckDb duck = DuckDb.open(folder);
        DuckConnection plain = duck.connect()) {
      session.execute(Dashboard.TABLE);
      Dashboard.load(session, rows);
      Measure.header("Deleted", "DuckDB, ms", "Tarn, ms", "Ratio");
      for (int percent : new int[] {0, 5}) {
        String deleted = "hash(id + 1) % 100 < " + percent;
        String file = Values.quote(folder.resolve(percent + ".parquet").toString());
        session.execute("DELETE FROM sales WHERE " + deleted);
        plain.execute(
            "COPY (FROM ("
                + Dashboard.rows(0, rows, rows)
                + ") WHERE NOT "
                + deleted
                + ") TO "
                + file
                + " (COMPRESSION zstd)");
        plain.execute("CREATE OR REPLACE VIEW sales AS FROM " + file);
        Measure.settle();
        List<Double> theirs = new ArrayList<>();
        List<Double> ours = new ArrayList<>();
        Set<Object> answers = new HashSet<>();
        for (int run = 0; run < RUNS; run++) {
          theirs.add(1000 * Measure.seconds(() -> answers.add(Dashboard.read(plain.query(QUERY)))));
          ours.add(1000 * Measure.seconds(() -> answers.add(Dashboard.answer(session, QUERY))));
        }
        if (answers.size() != 1) {
          throw new IllegalStateException("The answers differ: " + answers);
        }
        double ratio = Measure.median(ours) / Measure.median(theirs);
        Measure.row(percent + "%", Measure.median(theirs), Measure.median(ours), ratio);
        ratios.put(percent == 0 ? Target.SCAN : Target.SCAN_WITH_DELETES, ratio);
      }
    }
    return ratios;
  }
}
