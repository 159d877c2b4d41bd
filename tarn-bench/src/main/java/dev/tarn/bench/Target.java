package dev.tarn.bench;

import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;

/** The speeds that Tarn aims for. Nearly all are ratios of two figures from one run. */
enum Target {
  PAIMON("Standard stream, times Paimon", Bound.AT_LEAST, 4),
  KUDU("Standard stream, times Kudu", Bound.AT_LEAST, 4),
  FLUSS("Standard stream, times Fluss", Bound.AT_LEAST, 10),
  ICEBERG("Standard stream, times Iceberg's equality writer", Bound.AT_LEAST, 2),
  ICEBERG_TUNED("Standard stream, times the tuned equality writer", Bound.AT_LEAST, 1.1),
  TEXT_KEY("Text key, share of a BIGINT key's speed", Bound.AT_LEAST, 0.6),
  TWO_COLUMN_KEY("Key of two columns, share of a BIGINT key's speed", Bound.AT_LEAST, 0.6),
  PARTIAL_UPDATES("Partial updates, share of whole rows' speed", Bound.AT_LEAST, 0.3),
  DEBEZIUM("Debezium JSON, share of DuckDB's rate of parsing", Bound.AT_LEAST, 0.4),
  APPENDS("Appends, times Fluss", Bound.AT_LEAST, 3),
  SCAN("Group and sum, times DuckDB's time", Bound.AT_MOST, 1.1),
  SCAN_WITH_DELETES("Group and sum with 5% deleted, times DuckDB's time", Bound.AT_MOST, 1.5),
  ROUTED("Routed queries, times faster than unrouted", Bound.AT_LEAST, 100),
  ROUTED_GROWTH("Routed queries, times their time on a tenth of the rows", Bound.AT_MOST, 1),
  STALE("Routed queries after recent changes, times faster than unrouted", Bound.AT_LEAST, 25),
  REFRESH("Incremental refresh after them, times faster than a full one", Bound.AT_LEAST, 25),
  UNROUTED("A query that no view serves, ms added by 100 views", Bound.AT_MOST, 3),
  WRITES("Single-row writes, share of PostgreSQL's rate", Bound.AT_LEAST, 0.5),
  START("Cold start, times a bare JVM with DuckDB", Bound.AT_MOST, 2),
  RESIDENT("Resident GB with a 2 GB heap", Bound.AT_MOST, 6),
  INDEX("Index, bytes a key", Bound.AT_MOST, 32),
  LOAD_GROWTH("Ten times the rows, times the load's time", Bound.AT_MOST, 12),
  BATCH_GROWTH("Ten times the rows, times a fixed batch's time", Bound.AT_MOST, 1.5);

  private final String title;
  private final Bound bound;
  private final double limit;

  private enum Bound {
    AT_LEAST,
    AT_MOST
  }

  Target(String title, Bound bound, double limit) {
    this.title = title;
    this.bound = bound;
    this.limit = limit;
  }

  /** Prints what was measured beside what was aimed for. */
  static void print(Map<Target, Double> measured) {
    System.out.println();
    Measure.header("Work", "Measured", "Target", "Met");
    new TreeMap<>(measured).forEach(Target::print);
  }

  private void print(double value) {
    boolean isFloor = bound == Bound.AT_LEAST;
    String aim = BigDecimal.valueOf(limit).stripTrailingZeros().toPlainString();
    boolean met = isFloor ? value >= limit : value <= limit;
    Measure.row(title, value, (isFloor ? "at least " : "at most ") + aim, met ? "yes" : "no");
  }
}
