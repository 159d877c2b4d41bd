package dev.tarn.bench;

import java.util.Set;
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
      description = "Rows to load, and changes to time, in multiples of 100000 (${DEFAULT-VALUE}).")
  private int rows = 2_000_000;

  @Option(
      names = "--rounds",
      scope = ScopeType.INHERIT,
      description = "Timed rounds (${DEFAULT-VALUE}).")
  private int rounds = 3;

  public static void main(String[] arguments) {
    CommandLine commands = new CommandLine(new Benchmarks());
    System.exit(commands.setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  @Command(description = "The standard stream, beside Paimon, Iceberg, Kudu and Fluss.")
  void stream(
      @Option(
              names = "--peers",
              split = ",",
              paramLabel = "PEER",
              defaultValue = "paimon,iceberg,iceberg_tuned,kudu,fluss",
              description = "Some of ${DEFAULT-VALUE}.")
          Set<PeerBenchmark.Peer> peers) {
    Measure.runInFolder(folder -> PeerBenchmark.run(folder, peers, wholeCommits(), rounds));
  }

  @Command(description = "Appends to a log table, beside Fluss.")
  void appends() {
    Measure.runInFolder(folder -> AppendBenchmark.run(folder, wholeCommits(), rounds));
  }

  @Command(description = "A query that no view serves, with no views and with 100.")
  void unrouted() {
    Measure.runInFolder(UnroutedBenchmark::run);
  }

  @Command(description = "Resident memory and the index's size, with a 2 GB heap.")
  void memory() {
    Measure.runInFolder(folder -> MemoryBenchmark.run(folder, wholeCommits()));
  }

  @Command(description = "A load and a batch of updates, with --rows and with ten times as many.")
  void scale() {
    ScaleBenchmark.run(wholeCommits(), rounds);
  }

  @Command(description = "The standard stream with other keys, and with partial updates.")
  void variants() {
    StreamBenchmark.variants(wholeCommits(), rounds);
  }

  @Command(description = "The standard stream and a scan, in each delete mode.")
  void deletes() {
    DeleteModeBenchmark.run(wholeCommits(), rounds);
  }

  @Command(description = "Files, metadata and commit time over 2,000 small commits.")
  void commits() {
    SmallCommitBenchmark.levelling();
  }

  @Command(description = "Single-row commits from several threads.")
  void clients() {
    SmallCommitBenchmark.clients();
  }

  @Command(description = "Dashboard queries from fresh and stale views, and refreshes.")
  void views() {
    ViewBenchmark.run(wholeCommits(), rounds);
  }

  @Command(description = "Group and sum, beside DuckDB on plain Parquet.")
  void scan() {
    Measure.runInFolder(folder -> ScanBenchmark.run(folder, wholeCommits()));
  }

  @Command(description = "A cold start, beside a JVM with DuckDB.")
  void start() {
    Measure.runInFolder(StartBenchmark::run);
  }

  @Command(description = "Single-row inserts over the wire, beside PostgreSQL.")
  void writes() {
    Measure.runInFolder(folder -> WireWriteBenchmark.run(folder, rounds));
  }

  @Command(description = "64 dashboard clients on a server that mirrors PostgreSQL.")
  void dashboards(
      @Option(names = "--seconds", defaultValue = "300") int seconds,
      @Option(names = "--clients", defaultValue = "64") int clients) {
    Measure.runInFolder(
        folder -> new LiveDashboardBenchmark(wholeCommits(), clients).run(folder, seconds));
  }

  @Command(description = "The standard stream into Kudu, beside the bare client.")
  void kudu(@Option(names = "--buffer", defaultValue = "1000") int buffer) {
    KuduBenchmark.run(wholeCommits(), rounds, buffer);
  }

  @Command(name = "kudu-queries", description = "A query on a Kudu table, with and without a view.")
  void kuduQueries() {
    KuduQueryBenchmark.run(wholeCommits(), rounds);
  }

  @Command(description = "A file of Debezium events, beside DuckDB only parsing it.")
  void debezium() {
    DebeziumFileBenchmark.run(wholeCommits(), rounds);
  }

  private int wholeCommits() {
    if (rows < OrderStream.COMMIT_ROWS || rows % OrderStream.COMMIT_ROWS != 0 || rounds < 1) {
      throw new IllegalArgumentException(
          "--rows must be a multiple of 100000, and --rounds at least 1");
    }
    return rows;
  }
}
