package dev.tarn.bench;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/**
 * The benchmarks' command line. Each checks the rows that it leaves, and prints a Markdown table.
 */
@Command(name = "tarn-bench/run")
public final class Benchmarks {
  @Option(names = "--help", usageHelp = true, description = "Shows this list.")
  boolean help;

  @Option(
      names = "--rows",
      scope = ScopeType.INHERIT,
      description = "Rows, in multiples of 100000, in place of each benchmark's published size.")
  private @Nullable Integer rows;

  @Option(
      names = "--rounds",
      scope = ScopeType.INHERIT,
      description = "Timed rounds (${DEFAULT-VALUE}).")
  private int rounds = 3;

  @Option(
      names = "--peers",
      scope = ScopeType.INHERIT,
      split = ",",
      paramLabel = "PEER",
      description = "The stream's peers: some of ${COMPLETION-CANDIDATES}. All by default.")
  private Set<PeerBenchmark.Peer> peers = EnumSet.allOf(PeerBenchmark.Peer.class);

  @Option(
      names = "--chart",
      scope = ScopeType.INHERIT,
      description = "Draws the stream's rates in this SVG file.")
  private @Nullable Path chart;

  private final Map<Target, Double> measured = new EnumMap<>(Target.class);

  public static void main(String[] arguments) {
    Benchmarks benchmarks = new Benchmarks();
    int status =
        new CommandLine(benchmarks).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments);
    if (!benchmarks.measured.isEmpty()) {
      Target.print(benchmarks.measured);
    }
    System.exit(status);
  }

  @Command(description = "Every benchmark that has a target, from stream to scale.")
  void all() {
    stream();
    variants();
    debezium();
    appends();
    scan();
    views();
    unrouted();
    writes();
    start();
    memory();
    scale();
  }

  @Command(description = "The standard stream, beside Paimon, Iceberg, Kudu and Fluss.")
  void stream() {
    measure(
        "The standard stream",
        folder -> PeerBenchmark.run(folder, peers, millions(2), rounds, chart));
  }

  @Command(description = "The standard stream with other keys, and with partial updates.")
  void variants() {
    measure("Other keys, and partial updates", folder -> VariantBenchmark.run(millions(2), rounds));
  }

  @Command(description = "A file of Debezium events, beside DuckDB only parsing it.")
  void debezium() {
    measure(
        "Debezium JSON",
        folder -> Map.of(Target.DEBEZIUM, DebeziumFileBenchmark.run(millions(2.5), rounds)));
  }

  @Command(description = "Appends to a log table, beside Fluss.")
  void appends() {
    measure("Appends", folder -> AppendBenchmark.run(folder, millions(2), rounds));
  }

  @Command(description = "Group and sum, beside DuckDB on plain Parquet.")
  void scan() {
    measure("Scans", folder -> ScanBenchmark.run(folder, millions(20)));
  }

  @Command(description = "Dashboard queries from fresh and stale views, and refreshes.")
  void views() {
    measure("Views", folder -> ViewBenchmark.run(folder, millions(100), rounds));
  }

  @Command(description = "A query that no view serves, with no views and with 100.")
  void unrouted() {
    measure("Queries that no view serves", UnroutedBenchmark::run);
  }

  @Command(description = "Single-row inserts over the wire, beside PostgreSQL.")
  void writes() {
    measure(
        "Single-row writes",
        folder -> Map.of(Target.WRITES, WireWriteBenchmark.run(folder, rounds)));
  }

  @Command(description = "A cold start, beside a JVM with DuckDB.")
  void start() {
    measure("Cold start", folder -> Map.of(Target.START, StartBenchmark.run(folder)));
  }

  @Command(description = "Resident memory and the index's size, with a 2 GB heap.")
  void memory() {
    measure("Memory", folder -> MemoryBenchmark.run(folder, millions(100)));
  }

  @Command(description = "A load and a batch of updates, with --rows and with ten times as many.")
  void scale() {
    measure("Ten times the rows", folder -> ScaleBenchmark.run(millions(2), rounds));
  }

  @Command(description = "The standard stream and a scan, in each delete mode.")
  void deletes() {
    DeleteModeBenchmark.run(millions(1), rounds);
  }

  @Command(description = "Files, metadata and commit time over 2,000 small commits.")
  void commits() {
    SmallCommitBenchmark.levelling();
  }

  @Command(description = "Single-row commits from several threads.")
  void clients() {
    SmallCommitBenchmark.clients();
  }

  @Command(description = "64 dashboard clients on a server that mirrors PostgreSQL.")
  void dashboards(
      @Option(names = "--seconds", defaultValue = "300") int seconds,
      @Option(names = "--clients", defaultValue = "64") int clients) {
    measure(
        "Dashboards beside a live stream",
        folder -> {
          new LiveDashboardBenchmark(millions(1), clients).run(folder, seconds);
          return Map.of();
        });
  }

  @Command(description = "The standard stream into Kudu, beside the bare client.")
  void kudu(@Option(names = "--buffer", defaultValue = "1000") int buffer) {
    KuduBenchmark.run(millions(2), rounds, buffer);
  }

  @Command(name = "kudu-queries", description = "A query on a Kudu table, with and without a view.")
  void kuduQueries() {
    KuduQueryBenchmark.run(millions(2), rounds);
  }

  private void measure(String title, Measure.Work<Map<Target, Double>> benchmark) {
    System.out.println("\n## " + title + "\n");
    Measure.settle();
    measured.putAll(Measure.inFolder(benchmark));
  }

  private int millions(double published) {
    int wanted = rows == null ? (int) (published * 1e6) : rows;
    if (wanted < OrderStream.COMMIT_ROWS || wanted % OrderStream.COMMIT_ROWS != 0 || rounds < 1) {
      throw new IllegalArgumentException(
          "--rows must be a multiple of 100000, and --rounds at least 1");
    }
    return wanted;
  }
}
