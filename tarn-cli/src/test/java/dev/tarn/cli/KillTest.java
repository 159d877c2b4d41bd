package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills real processes at random moments. {@code -Dkills} and {@code -Dkills.seed} set how many and
 * when.
 */
class KillTest {
  private static final int KILLS = Integer.getInteger("kills", 6);
  private static final int KILLS_A_WAREHOUSE = 25;
  private static final int KEYS = 30_000;
  private static final String TOTALS =
      "SELECT id % 7 AS part, count(*) AS n, sum(value) AS total, max(value) AS top FROM items GROUP BY 1";

  private final Random random = new Random(Long.getLong("kills.seed", 1));

  @TempDir Path folder;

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
        assertThat(sql(warehouse, TOTALS + " ORDER BY 1"))
            .isEqualTo(sql(warehouse, "SET view_routing = off; " + TOTALS + " ORDER BY 1"));
      }
    }
  }

  private void killAScript(Path warehouse, Map<Integer, Long> model) throws Exception {
    List<Step> steps = Stream.generate(this::step).limit(2_000).toList();
    Path script = folder.resolve("script.sql");
    Files.write(script, steps.stream().map(step -> step.sql + "; SELECT 1 AS done;").toList());
    Process process = start(warehouse, "sql", "--format", "json", "-f", script.toString());
    int acknowledged;
    try (BufferedReader out = process.inputReader(StandardCharsets.UTF_8)) {
      assertThat(out.readLine()).as(this::errors).isNotNull();
      kill(process, 2_500);
      acknowledged = 1 + (int) out.lines().count();
    }
    steps.subList(0, acknowledged).forEach(step -> step.effect.accept(model));
    Map<Integer, Long> stored = new HashMap<>();
    for (String line : sql(warehouse, "SELECT id, value FROM items").lines().skip(1).toList()) {
      int comma = line.indexOf(',');
      assertThat(
              stored.put(
                  Integer.valueOf(line.substring(0, comma)),
                  Long.valueOf(line.substring(comma + 1))))
          .isNull();
    }
    if (!stored.equals(model)) {
      steps.get(acknowledged).effect.accept(model);
    }
    assertThat(stored.equals(model))
        .as("the rows after a kill during %s", steps.get(acknowledged).sql)
        .isTrue();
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
      long lines = 0;
      long faulty = 0;
      for (int kill = done; kill < Math.min(KILLS / 2, done + KILLS_A_WAREHOUSE); kill++) {
        String before = sql(warehouse, "SELECT count(*) FROM events");
        Process process =
            start(warehouse, "ingest", "--table", "events", "--follow", file.toString());
        int burstsLeft = 1 + random.nextInt(20);
        while (burstsLeft > 0) {
          StringBuilder burst = new StringBuilder("not a number\n");
          faulty++;
          for (int i = random.nextInt(random.nextInt(5) == 0 ? 20_000 : 100); i >= 0; i--) {
            burst.append(lines++).append('\n');
          }
          Files.writeString(file, burst, StandardOpenOption.APPEND);
          Thread.sleep(50);
          assertThat(process.isAlive()).as(this::errors).isTrue();
          burstsLeft -= sql(warehouse, "SELECT count(*) FROM events").equals(before) ? 0 : 1;
        }
        kill(process, 100);
        assertThat(
                sql(
                    warehouse,
                    "SELECT count(*) = count(DISTINCT n) AND count(*) = max(n) + 1 AS whole FROM events"))
            .isEqualTo("whole\ntrue\n");
      }
      assertThat(Invocation.of(warehouse, "ingest", "--table", "events", file.toString()).status())
          .isIn(0, 3);
      assertThat(
              sql(
                  warehouse,
                  "SELECT count(*) AS a, count(DISTINCT n) AS b, (SELECT count(*) FROM sys.errors) AS c FROM events"))
          .isEqualTo("a,b,c\n" + lines + "," + lines + "," + faulty + "\n");
    }
  }

  private void kill(Process process, int withinMillis) throws InterruptedException {
    Thread.sleep(random.nextInt(withinMillis));
    // Through the handle, which leaves the process's output open.
    process.toHandle().destroyForcibly();
    assertThat(process.waitFor()).as(this::errors).isEqualTo(128 + 9);
  }

  private Process start(Path warehouse, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + emptyTemporaryFolder(),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "-w",
                warehouse.toString()));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command).redirectError(folder.resolve("errors").toFile()).start();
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
