package dev.tarn.cli;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.lake.io.Disk;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills real processes at random moments. {@code -Dkills} and {@code -Dkills.seed} set how many and
 * when. {@code -Dkills.launcher} names an installed {@code bin/tarn}, which starts much sooner than
 * the class path does.
 *
 * <p>A moment is counted in the process's own progress, so a busy machine does not move it into the
 * start-up.
 */
class KillTest {
  private static final int KILLS = Integer.getInteger("kills", 6);
  private static final String LAUNCHER = System.getProperty("kills.launcher");
  private static final int KILLS_A_WAREHOUSE = 25;
  private static final int KEYS = 30_000;
  private static final String TOTALS =
      "SELECT id % 7 AS part, count(*) AS n, sum(value) AS total, max(value) AS top FROM items GROUP BY 1";

  private final Random random = new Random(Long.getLong("kills.seed", 1));

  private final Map<String, Integer> struck = new TreeMap<>();
  @TempDir Path folder;

  @AfterEach
  void sayWhereKillsLanded() {
    System.out.println("Killed during " + struck);
  }

  @Test
  void everyAcknowledgedStatementSurvivesWholeAndViewsMatch() throws Exception {
    for (int done = 0; done < KILLS / 2; done += KILLS_A_WAREHOUSE) {
      Path warehouse = folder.resolve("sql-" + done);
      sql(
          warehouse,
          "CREATE TABLE items (id INT PRIMARY KEY, value BIGINT) WITH ('format-version' = '"
              + (3 - done % 2)
              + "')");
      sql(warehouse, "CREATE ANALYTICAL VIEW totals AS " + TOTALS + "; REFRESH ANALYTICAL VIEWS");
      Map<Integer, Long> model = new HashMap<>();
      for (int kill = done; kill < Math.min(KILLS / 2, done + KILLS_A_WAREHOUSE); kill++) {
        killAScript(warehouse, model);
        assertThat(Invocation.of(warehouse, "check").out()).endsWith("No faults.\n");
      }
    }
  }

  private void killAScript(Path warehouse, Map<Integer, Long> model) throws Exception {
    List<Step> steps = Stream.generate(this::step).limit(500).toList();
    Path script = folder.resolve("script.sql");
    String done = "SELECT 1 AS done;";
    Files.writeString(
        script, steps.stream().map(step -> step.sql + ";" + done).collect(joining("\n", done, "")));
    Process process = start(warehouse, "sql", "--format", "json", "-f", script.toString());
    int acknowledged = random.nextInt(5);
    try (BufferedReader out = process.inputReader(StandardCharsets.UTF_8)) {
      for (int line = 0; line <= acknowledged; line++) {
        assertThat(out.readLine()).as(this::errors).isNotNull();
      }
      killWhileItWrites(process, warehouse, 8, () -> {});
      acknowledged += (int) out.lines().count();
    }
    Step open = steps.get(acknowledged);
    struck.merge(open.sql.replaceAll("^(\\w+).*", "$1"), 1, Integer::sum);
    steps.subList(0, acknowledged).forEach(step -> step.effect.accept(model));

    String read =
        sql(
            warehouse,
            TOTALS + " ORDER BY 1; SET view_routing = off; " + TOTALS + " ORDER BY 1; FROM items");
    String[] results = read.split("(?m)^(part,n,total,top|id,value)\n", -1);
    assertThat(results[1].strip()).isEqualTo(results[2].strip());
    Map<Integer, Long> stored =
        results[3]
            .lines()
            .map(line -> line.split(",", -1))
            .collect(toMap(row -> Integer.valueOf(row[0]), row -> Long.valueOf(row[1])));
    if (!stored.equals(model)) {
      open.effect.accept(model);
    }
    assertThat(stored.equals(model)).as("the rows after a kill during %s", open.sql).isTrue();
  }

  private record Step(String sql, Consumer<Map<Integer, Long>> effect) {}

  private Step step() {
    int from = random.nextInt(KEYS);
    // Small writes go to the log, and large ones straight to Iceberg.
    int to = from + 1 + random.nextInt(random.nextInt(4) == 0 ? 15_000 : 50);
    long value = random.nextInt(1_000_000);
    String range = " WHERE id >= " + from + " AND id < " + to;
    return switch (random.nextInt(8)) {
      case 0, 1, 2 ->
          new Step(
              "UPSERT INTO items SELECT i, i + "
                  + value
                  + " FROM range("
                  + from
                  + ", "
                  + to
                  + ") t(i)",
              model -> IntStream.range(from, to).forEach(id -> model.put(id, id + value)));
      case 3 ->
          new Step(
              "UPDATE items SET value = value + 1" + range,
              model -> model.replaceAll((id, old) -> id >= from && id < to ? old + 1 : old));
      case 4 ->
          new Step(
              "DELETE FROM items" + range,
              model -> model.keySet().removeIf(id -> id >= from && id < to));
      case 5 -> new Step("REFRESH ANALYTICAL VIEWS", model -> {});
      default -> {
        List<String> upkeep =
            List.of(
                "CHECKPOINT",
                "OPTIMIZE items",
                "OPTIMIZE items DELETES",
                "VACUUM items",
                "VACUUM totals",
                "ALTER TABLE items SET TBLPROPERTIES ('bucket.num' = '" + (1 + value % 5) + "')");
        yield new Step(upkeep.get(random.nextInt(upkeep.size())), model -> {});
      }
    };
  }

  @Test
  void aFollowedFileArrivesExactlyOnce() throws Exception {
    for (int done = 0; done < KILLS / 2; done += KILLS_A_WAREHOUSE) {
      Path warehouse = folder.resolve("ingest-" + done);
      Path file = folder.resolve(done + ".csv");
      sql(warehouse, "CREATE TABLE events (n BIGINT)");
      Files.writeString(file, "n\n");
      Feed feed = new Feed(file);
      long stored = 0;
      for (int kill = done; kill < Math.min(KILLS / 2, done + KILLS_A_WAREHOUSE); kill++) {
        feed.append();
        Process process =
            start(warehouse, "ingest", "--table", "events", "--follow", file.toString());
        killWhileItWrites(process, warehouse, 30, feed::append);
        String[] counts =
            sql(warehouse, "SELECT count(*), count(DISTINCT n), ifnull(max(n) + 1, 0) FROM events")
                .lines()
                .toList()
                .get(1)
                .split(",", -1);
        long count = Long.parseLong(counts[0]);
        assertThat(counts).containsOnly(counts[0]);
        assertThat(count).isGreaterThanOrEqualTo(stored);
        struck.merge(count == stored ? "the first commit" : "a later commit", 1, Integer::sum);
        stored = count;
      }
      assertThat(Invocation.of(warehouse, "ingest", "--table", "events", file.toString()).status())
          .isIn(0, 3);
      assertThat(
              sql(
                  warehouse,
                  "SELECT count(*) AS a, count(DISTINCT n) AS b, (SELECT count(*) FROM sys.errors) AS c FROM events"))
          .isEqualTo("a,b,c\n" + feed.lines + "," + feed.lines + "," + feed.faulty + "\n");
    }
  }

  /** A file of rising numbers, with a faulty line before each burst. */
  private final class Feed {
    private final Path file;
    private long lines;
    private long faulty;

    Feed(Path file) {
      this.file = file;
    }

    void append() {
      StringBuilder burst = new StringBuilder("not a number\n");
      faulty++;
      for (int i = random.nextInt(random.nextInt(15) == 0 ? 20_000 : 100); i >= 0; i--) {
        burst.append(lines++).append('\n');
      }
      try {
        Files.writeString(file, burst, StandardOpenOption.APPEND);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Lets the tables' files change a few times, and kills just after the last. */
  private void killWhileItWrites(
      Process process, Path warehouse, int mostChanges, Runnable afterChange)
      throws IOException, InterruptedException {
    try (WatchService watcher = warehouse.getFileSystem().newWatchService()) {
      for (Path table : Disk.list(warehouse.resolve("tables"))) {
        for (String part : List.of("_log", "data", "metadata")) {
          table.resolve(part).register(watcher, ENTRY_CREATE, ENTRY_MODIFY, ENTRY_DELETE);
        }
      }
      for (int changes = 1 + random.nextInt(mostChanges); changes > 0; ) {
        WatchKey changed = watcher.poll(1, TimeUnit.SECONDS);
        assertThat(process.isAlive()).as(this::errors).isTrue();
        if (changed != null) {
          changed.pollEvents();
          changed.reset();
          afterChange.run();
          changes--;
        }
      }
      LockSupport.parkNanos(random.nextLong(1L << random.nextInt(16, 26)));
      kill(process);
    }
  }

  private void kill(Process process) throws InterruptedException {
    // Through the handle, which leaves the process's output open.
    process.toHandle().destroyForcibly();
    assertThat(process.waitFor()).as(this::errors).isEqualTo(128 + 9);
  }

  private Process start(Path warehouse, String... arguments) throws IOException {
    List<String> options =
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:-UseParallelGC",
            "-XX:+UseSerialGC",
            "-Djava.io.tmpdir=" + emptyTemporaryFolder());
    ProcessBuilder builder = new ProcessBuilder().redirectError(folder.resolve("errors").toFile());
    List<String> command = builder.command();
    if (LAUNCHER == null) {
      command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
      command.addAll(options);
      command.add("--add-opens=java.base/java.nio=ALL-UNNAMED");
      command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    } else {
      command.add(LAUNCHER);
      builder.environment().put("TARN_JAVA_OPTS", String.join(" ", options));
    }
    command.addAll(List.of("-w", warehouse.toString()));
    command.addAll(List.of(arguments));
    return builder.start();
  }

  /** A killed JVM leaves its copies of the native libraries behind. */
  private Path emptyTemporaryFolder() throws IOException {
    Path temporary = Files.createDirectories(folder.resolve("tmp"));
    try (Stream<Path> files = Files.list(temporary)) {
      files.forEach(file -> file.toFile().delete());
    }
    return temporary;
  }

  private String errors() {
    try {
      return Files.readString(folder.resolve("errors"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String sql(Path warehouse, String script) {
    Invocation run = Invocation.of(warehouse, "sql", "--format", "csv", "-e", script);
    assertThat(run.status()).as(run.err()).isZero();
    return run.out();
  }
}
