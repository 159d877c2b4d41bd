package dev.tarn.bench;

import dev.tarn.servers.PostgresProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/**
 * Dashboards on a server that mirrors a busy PostgreSQL. Every answer is held to the source's
 * history, and the time from each commit to an answer that includes it is measured.
 */
final class LiveDashboardBenchmark {

  private static final int PAUSE_MILLIS = 1000;
  private static final int COMMIT_MILLIS = 20;
  private static final int ROWS_A_COMMIT = 20;
  private static final int WARM_UP_SECONDS = 60;
  private static final int PERIODS = 5;
  private static final int RECENT_ROWS = 10_000;

  /** Each groups all the rows, and ends in their count, quantity and amount. */
  private static final List<String> QUERIES =
      Stream.of(
              "region",
              "channel",
              "date_trunc('month', sold_at)",
              "region, channel",
              "product % 10",
              "extract(year FROM sold_at)")
          .map(
              groups ->
                  "SELECT "
                      + groups
                      + ", count(*), sum(quantity), sum(amount) FROM sales GROUP BY "
                      + groups
                      + " ORDER BY "
                      + groups)
          .toList();

  private final int rows;
  private final int lookers;
  private final NavigableMap<Long, Long> commitTimes = new ConcurrentSkipListMap<>();
  private final Queue<Double> queryMillis = new ConcurrentLinkedQueue<>();
  private final Queue<Double> lagMillis = new ConcurrentLinkedQueue<>();
  private volatile long changesSent;
  private volatile long changesCommitted;

  LiveDashboardBenchmark(int rows, int lookers) {
    this.rows = rows;
    this.lookers = lookers;
  }

  void run(Path folder, int seconds) throws Exception {
    try (PostgresProcess postgres =
            new PostgresProcess(Files.createDirectory(folder.resolve("postgres")));
        Connection source = postgres.connect()) {
      load(source);
      Path pipeline = folder.resolve("shop.yaml");
      Files.writeString(
          pipeline,
          "source: postgres://postgres@127.0.0.1:"
              + postgres.port()
              + "/postgres\ncreate: true\nfollow: true\n");
      try (TarnServer tarn =
              new TarnServer(folder.resolve("tarn"), List.of("--pipeline", pipeline.toString()));
          Connection copy = tarn.connect()) {
        awaitSnapshot(copy, tarn);
        for (String view : Dashboard.VIEWS) {
          Clients.execute(copy, view);
        }
        Clients.execute(copy, "REFRESH ANALYTICAL VIEWS");
        measure(postgres, tarn, seconds);
        requireEqualInTheEnd(source, copy);
      }
    }
  }

  /** Every row starts with a quantity of 1 and an amount of 10. */
  private void load(Connection source) throws SQLException {
    Clients.execute(source, Dashboard.TABLE.replace("STRING", "TEXT"));
    Clients.execute(source, insert(0, rows));
  }

  private String insert(long from, long to) {
    return String.format(
        Locale.ROOT,
        "INSERT INTO sales SELECT i, 'region ' || i %% 8, 'channel ' || i %% 3, i %% 1000, 10, 1, TIMESTAMP '2026-01-01' + i * INTERVAL '365 days' / %d FROM generate_series(%d, %d) AS i",
        rows,
        from,
        to - 1);
  }

  private void awaitSnapshot(Connection copy, TarnServer tarn)
      throws SQLException, InterruptedException {
    for (int second = 0;
        Clients.rows(copy, "SELECT 1 FROM sys.tables WHERE row_count = " + rows).isEmpty();
        second++) {
      if (second > 120 + rows / 10_000) {
        throw new IllegalStateException("The snapshot did not arrive:\n" + tarn.log());
      }
      Thread.sleep(1000);
    }
  }

  private void measure(PostgresProcess postgres, TarnServer tarn, int seconds)
      throws IOException, InterruptedException {
    try (Clients clients = new Clients()) {
      clients.add(1, postgres::connect, this::commit);
      clients.add(1, tarn::connect, this::probe);
      clients.add(lookers, tarn::connect, this::look);
      clients.await(WARM_UP_SECONDS);
      drain(queryMillis);
      drain(lagMillis);
      Measure.header(
          "Seconds",
          "Queries/s",
          "Query p50, ms",
          "p99",
          "Commit to answer p50, ms",
          "p99",
          "Resident MB");
      List<Double> allQueries = new ArrayList<>();
      List<Double> allLags = new ArrayList<>();
      int period = seconds / PERIODS;
      for (int end = period; end <= seconds; end += period) {
        clients.await(period);
        List<Double> queries = drain(queryMillis);
        List<Double> lags = drain(lagMillis);
        report(end - period + " to " + end, period, queries, lags, tarn);
        allQueries.addAll(queries);
        allLags.addAll(lags);
      }
      report("All", seconds, allQueries, allLags, tarn);
    }
  }

  private static void report(
      String label, int seconds, List<Double> queries, List<Double> lags, TarnServer tarn)
      throws IOException {
    Measure.row(
        label,
        queries.size() / seconds,
        Measure.median(queries),
        Measure.percentile(queries, 99),
        Measure.median(lags),
        Measure.percentile(lags, 99),
        tarn.residentMegabytes());
  }

  /**
   * Half the changes insert a row, and half update a recent one. Each adds 1 to the total quantity
   * and 10 to the total amount, so the quantity says which changes an answer includes.
   */
  private void commit(Connection source, SplittableRandom random)
      throws SQLException, InterruptedException {
    long half = ROWS_A_COMMIT / 2;
    long end = rows + changesSent / 2;
    long first = end - half - random.nextInt(RECENT_ROWS);
    changesSent = changesCommitted + ROWS_A_COMMIT;
    // Taken before the commit, so that no answer can come first.
    commitTimes.put(changesSent, System.nanoTime());
    Clients.execute(
        source,
        insert(end, end + half)
            + "; UPDATE sales SET quantity = quantity + 1, amount = amount + 10 WHERE id BETWEEN "
            + first
            + " AND "
            + (first + half - 1));
    changesCommitted = changesSent;
    Thread.sleep(COMMIT_MILLIS);
  }

  private void probe(Connection copy, SplittableRandom random)
      throws SQLException, InterruptedException {
    Map<Long, Long> included = commitTimes.headMap(changesIn(copy, QUERIES.get(0)), true);
    long now = System.nanoTime();
    included.values().forEach(committed -> lagMillis.add((now - committed) / 1e6));
    included.clear();
    Thread.sleep(random.nextInt(2 * COMMIT_MILLIS));
  }

  private void look(Connection copy, SplittableRandom random)
      throws SQLException, InterruptedException {
    Thread.sleep(random.nextInt(2 * PAUSE_MILLIS));
    long start = System.nanoTime();
    changesIn(copy, QUERIES.get(random.nextInt(QUERIES.size())));
    queryMillis.add((System.nanoTime() - start) / 1e6);
  }

  /** How many changes an answer includes. Fails unless its totals are those of just that many. */
  private long changesIn(Connection copy, String query) throws SQLException {
    long[] totals = new long[3];
    for (List<String> row : Clients.rows(copy, query)) {
      for (int i = 0; i < totals.length; i++) {
        totals[i] += Long.parseLong(row.get(row.size() - totals.length + i));
      }
    }
    long changes = totals[1] - rows;
    long inserts =
        changes / ROWS_A_COMMIT * (ROWS_A_COMMIT / 2)
            + Math.min(changes % ROWS_A_COMMIT, ROWS_A_COMMIT / 2);
    if (changes < 0
        || changes > changesSent
        || totals[0] != rows + inserts
        || totals[2] != 10 * totals[1]) {
      throw new IllegalStateException(
          "The source never had the totals " + Arrays.toString(totals) + " of " + query);
    }
    return changes;
  }

  private void requireEqualInTheEnd(Connection source, Connection copy)
      throws SQLException, InterruptedException {
    for (int i = 0; i < 100 && changesIn(copy, QUERIES.get(0)) < changesCommitted; i++) {
      Thread.sleep(100);
    }
    for (String query : QUERIES) {
      if (!Clients.rows(copy, query).equals(Clients.rows(source, query))) {
        throw new IllegalStateException("PostgreSQL answers otherwise: " + query);
      }
    }
    List<String> recent =
        Clients.rows(
                copy,
                "SELECT count(view_name), count(*) FROM sys.queries WHERE starts_with(sql, 'SELECT') AND contains(sql, 'FROM sales') AND NOT contains(sql, 'sys.')")
            .get(0);
    System.out.printf(
        Locale.ROOT,
        "%nOf the last %s queries, %s were routed. The source made %,d changes.%n",
        recent.get(1),
        recent.get(0),
        changesCommitted);
  }

  private static List<Double> drain(Queue<Double> values) {
    List<Double> drained = new ArrayList<>();
    for (Double value = values.poll(); value != null; value = values.poll()) {
      drained.add(value);
    }
    return drained;
  }
}
