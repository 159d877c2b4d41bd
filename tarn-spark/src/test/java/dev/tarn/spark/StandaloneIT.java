package dev.tarn.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.servers.PostgresProcess;
import dev.tarn.servers.SeaweedProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A real master and two workers, on tables in S3 with their catalog in PostgreSQL. A warehouse on
 * the local disk does the same work without Spark.
 */
class StandaloneIT {
  private static final String TABLES =
      "CREATE TABLE orders ("
          + OrderLog.COLUMNS
          + """
          , PRIMARY KEY (id));
          INSERT INTO orders (id, shop, amount) SELECT i, 's' || i % 3, i FROM range(60000) r(i);
          CREATE TABLE clicks (id INT) WITH ('bucket.num' = '2');
          INSERT INTO clicks FROM range(9000);
          INSERT INTO clicks FROM range(9000);
          INSERT INTO clicks FROM range(9000);
          CREATE ANALYTICAL VIEW followed AS
            SELECT shop, note, count(*) AS n, sum(amount) AS total, max(amount) AS most
            FROM orders GROUP BY ALL;
          CREATE ANALYTICAL VIEW fresh AS SELECT tags, count(DISTINCT amount) AS n FROM orders GROUP BY ALL;
          REFRESH ANALYTICAL VIEW followed""";
  private static final String UPKEEP =
      """
      REFRESH ANALYTICAL VIEW followed;
      REFRESH ANALYTICAL VIEW fresh;
      ALTER TABLE orders SET TBLPROPERTIES ('bucket.num' = '6');
      OPTIMIZE orders;
      OPTIMIZE clicks""";

  @TempDir Path folder;
  @TempDir Path databaseFolder;

  @Test
  void givesTheLocalResultsThoughExecutorsAreKilled() throws Exception {
    Path shared = folder.resolve("shared");
    Path local = folder.resolve("local");
    try (SeaweedProcess s3 = new SeaweedProcess(folder.resolve("s3"));
        PostgresProcess catalog = new PostgresProcess(databaseFolder, "fsync=off");
        StandaloneCluster spark = new StandaloneCluster(folder.resolve("spark"))) {
      spark.addWorker();
      spark.addWorker();
      configure(shared, s3, catalog);
      for (Path warehouse : List.of(shared, local)) {
        assertEnds(0, Command.here(warehouse, "sql", "-e", TABLES));
      }
      String log = new OrderLog(8, 80_000).write(folder.resolve("orders.json"), 30_000).toString();
      String[] ingest = {"ingest", log, "--table=orders", "--change-log-format=debezium"};

      assertEnds(3, Command.here(local, ingest));
      assertEnds(3, runAndKill(spark, shared, List.of(""), ingest));
      assertEnds(0, Command.here(local, "sql", "-e", UPKEEP));
      Command upkeep =
          runAndKill(spark, shared, List.of("", "Refreshed fresh"), "sql", "-e", UPKEEP);

      assertEnds(0, upkeep);
      assertThat(upkeep.output())
          .doesNotContain("INFO", "WARN")
          .containsPattern("followed incrementally: .* \\(on Spark\\)")
          .containsPattern("fresh in full: .* \\(on Spark\\)");
      // Whether Spark repeats a task or its whole stage depends on when the kill lands.
      assertThat(spark.history())
          .containsPattern("Finished task (\\d+\\.[1-9] in|\\S+ in stage \\d+\\.[1-9])");
      assertSameResults(shared, local);
    }
  }

  @Test
  void aMasterWithoutWorkersIsAnError() throws Exception {
    Path warehouse = Files.createDirectories(folder.resolve("warehouse"));
    Files.writeString(warehouse.resolve("tarn.yaml"), "spark.tarn.executorWait: 1s");
    try (StandaloneCluster spark = new StandaloneCluster(folder.resolve("spark"))) {
      String script =
          "CREATE TABLE t (a INT); CREATE ANALYTICAL VIEW v AS SELECT count(*) FROM t;"
              + " REFRESH ANALYTICAL VIEW v";

      Command command =
          Command.run(
              Command.apart(warehouse, "sql", "--spark", spark.url(), "-e", script),
              folder,
              output -> {});

      assertEnds(1, command);
      assertThat(command.output()).contains("SPARK_FAILED", "gave no executor for 1 s");
    }
  }

  /**
   * Kills an executor after each of some texts has been printed: the first that has sent blocks
   * since, and is now in a task that receives some.
   */
  private Command runAndKill(
      StandaloneCluster spark, Path warehouse, List<String> cues, String... arguments)
      throws Exception {
    Deque<String> left = new ArrayDeque<>(cues);
    Map<Long, Integer> seen = new HashMap<>();
    ProcessBuilder tarn = Command.apart(warehouse, arguments);
    tarn.command().add("--spark=" + spark.url());
    Command command =
        Command.run(
            tarn,
            folder,
            output -> {
              if (left.isEmpty() || !output.contains(left.peek())) {
                spark.executorLogs().forEach((pid, log) -> seen.put(pid, log.length()));
              } else if (spark.killExecutor(
                  (pid, log) -> isReceiving(log.substring(seen.getOrDefault(pid, 0))))) {
                left.pop();
              }
            });
    assertThat(left).as("the kills that never came in %s", command.output()).isEmpty();
    return command;
  }

  // The first fetch after the senders is of their results, and the second of a share.
  private static boolean isReceiving(String log) {
    return log.contains("Finished task")
        && log.split("ShuffleBlockFetcherIterator: Getting", -1).length > 2;
  }

  private static void configure(Path warehouse, SeaweedProcess s3, PostgresProcess catalog)
      throws IOException {
    Map<String, String> settings = new TreeMap<>(s3.settings());
    settings.put("catalog.uri", catalog.jdbcUrl());
    settings.put("spark.tarn.sharedInstallation", "true");
    settings.put("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    settings.put("spark.shuffle.io.maxRetries", "0");
    settings.put("spark.speculation", "true");
    settings.put("spark.speculation.quantile", "0.5");
    settings.put("spark.speculation.multiplier", "0.5");
    settings.put("spark.speculation.efficiency.enabled", "false");
    Files.write(
        Files.createDirectories(warehouse).resolve("tarn.yaml"),
        settings.entrySet().stream().map(each -> each.getKey() + ": " + each.getValue()).toList());
  }

  private static void assertSameResults(Path shared, Path local) {
    try (TarnSql onSpark = new TarnSql(shared);
        TarnSql expected = new TarnSql(local)) {
      for (String query :
          List.of(
              "FROM orders",
              "FROM clicks",
              "FROM followed",
              "FROM fresh",
              "SELECT line, code, record FROM sys.errors",
              "SELECT content, bucket, record_count FROM sys.files WHERE table_name = 'orders'",
              "SELECT count(*) FROM sys.files WHERE table_name = 'clicks'")) {
        assertThat(onSpark.run(query)).as(query).isNotEmpty().isEqualTo(expected.run(query));
      }
    }
  }

  private static void assertEnds(int status, Command command) {
    assertThat(command.status()).as(command.output()).isEqualTo(status);
  }
}
