package dev.tarn.cli.demo;

import dev.tarn.cli.command.CommandContext;
import dev.tarn.cli.command.Figures;
import dev.tarn.cli.output.Format;
import dev.tarn.cli.output.ResultPrinter;
import dev.tarn.core.store.Store;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.Values;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.ingest.Ingestion;
import dev.tarn.ingest.Summary;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import java.io.InputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The demo's steps. It checks each thing that it claims, and fails if one is not so. */
final class Demo {
  private static final int TIMED_RUNS = 9;
  static final String TABLE =
      """
      CREATE TABLE orders (
        id BIGINT PRIMARY KEY, region STRING, customer INT, amount DECIMAL(10,2), placed TIMESTAMP)""";
  static final String VIEW =
      """
      CREATE ANALYTICAL VIEW daily AS
      SELECT region, CAST(placed AS DATE) AS day, count(*) AS orders, sum(amount) AS revenue
      FROM orders GROUP BY 1, 2""";
  static final String REFRESH = "REFRESH ANALYTICAL VIEW daily";
  static final String QUERY =
      """
      SELECT region, count(*) AS orders, sum(amount) AS revenue
      FROM orders WHERE placed >= '2025-02-01' GROUP BY region ORDER BY revenue DESC""";

  private final Store store;
  private final Session session;
  private final CommandContext context;
  private final PrintWriter out;

  Demo(Store store, Session session, CommandContext context) {
    this.store = store;
    this.session = session;
    this.context = context;
    this.out = context.out();
  }

  void run(OrderLog log) {
    out.println("1. A Debezium change log becomes an Iceberg table.");
    showAndRun(TABLE);
    ingest(log.inserts());

    out.println("\n2. An analytical view sums it up by day.");
    showAndRun(VIEW);
    say("Refreshed in full in " + Figures.time(showAndRun(REFRESH)) + ".");

    out.println("\n3. A query names the table, and the view answers it.");
    show(QUERY);
    compareAnswers("FRESH");

    out.println(
        "\n4. Inserts, updates and deletes arrive. The view is stale, its answer still exact.");
    ingest(log.laterChanges());
    compareAnswers("STALE");

    out.println("\n5. A refresh reads only those changes.");
    Duration refresh = showAndRun(REFRESH);
    requireView("last_refresh_mode", "INCREMENTAL");
    say("Refreshed incrementally in " + Figures.time(refresh) + ".");
    compareAnswers("FRESH");
    out.printf(Locale.ROOT, "%nEach query time is the median of %d runs.%n", TIMED_RUNS);
  }

  private void ingest(InputStream changes) {
    OptionValues options = OrderLog.options(session.schema()).set(Option.ON_RECORD_ERROR, "stop");
    Summary summary =
        new Ingestion(store, options, context::notice).applyFiles(List.of("-"), changes);
    say(
        String.format(
            Locale.ROOT,
            "Generated, decoded and committed %s in %s (%,d a second).",
            Figures.count(summary.changes(), "change"),
            Figures.time(summary.elapsed()),
            (long) (summary.changes() * 1e9 / summary.elapsed().toNanos())));
  }

  private void compareAnswers(String state) {
    requireView("state", state);
    out.println();
    try (Result result = session.execute(QUERY)) {
      require(!result.views().isEmpty(), "the query was not routed to the view");
      new ResultPrinter(context.rawOut()).print(result, Format.TABLE, session.timeZone());
    }
    List<List<@Nullable Object>> routed = rows(QUERY);
    Duration fromView = medianTime();
    rows("SET view_routing = off");
    require(routed.equals(rows(QUERY)), "the view's answer differs from the table's");
    Duration fromTable = medianTime();
    rows("RESET view_routing");
    out.println();
    say(
        String.format(
            Locale.ROOT,
            "From the %s view: %s. From the table, with routing off: %s. The rows are identical.",
            Names.fold(state),
            Figures.time(fromView),
            Figures.time(fromTable)));
  }

  private Duration medianTime() {
    return Stream.generate(() -> time(QUERY))
        .limit(TIMED_RUNS)
        .sorted()
        .toList()
        .get(TIMED_RUNS / 2);
  }

  private void requireView(String column, String expected) {
    String name = Values.quote(new TableName(session.schema(), "daily").toString());
    Object actual = rows("SELECT " + column + " FROM sys.views WHERE name = " + name).get(0).get(0);
    require(
        expected.equals(actual), "the view's " + column + " is " + actual + ", not " + expected);
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException("In the demo, " + otherwise);
    }
  }

  private Duration showAndRun(String sql) {
    show(sql);
    return time(sql);
  }

  private Duration time(String sql) {
    long start = System.nanoTime();
    rows(sql);
    return Duration.ofNanos(System.nanoTime() - start);
  }

  private List<List<@Nullable Object>> rows(String sql) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    try (Result result = session.execute(sql)) {
      while (result.next()) {
        rows.add(IntStream.range(0, result.columns().size()).mapToObj(result::value).toList());
      }
    }
    return rows;
  }

  private void show(String sql) {
    out.print((sql + ";").indent(5));
    out.flush();
  }

  private void say(String sentence) {
    out.println("   " + sentence);
  }
}
