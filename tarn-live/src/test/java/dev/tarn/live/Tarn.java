package dev.tarn.live;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * The checkout's {@code tarn} command on one warehouse, or the command that {@code TARN_COMMAND}
 * names. Queries run in this process, since a JVM for each would starve the run that they wait for.
 */
final class Tarn implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(4);

  private final Path folder;
  private final Engine engine;
  private final Map<String, String> environment = new HashMap<>();
  private int runs;

  record Ending(int status, String said) {}

  /** A process that is killed without warning when it is closed. */
  record Run(Process process, Path output) implements AutoCloseable {
    Ending ending() throws IOException, InterruptedException {
      boolean ended = process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS);
      assertThat(ended).as(Files.readString(output)).isTrue();
      return new Ending(process.exitValue(), Files.readString(output));
    }

    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
    }
  }

  Tarn(Path folder) {
    this.folder = folder;
    this.engine = Warehouses.open(folder.resolve("warehouse"));
    environment.put("TARN_WAREHOUSE", folder.resolve("warehouse").toString());
    environment.put("TARN_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
  }

  void setVariable(String name, String value) {
    environment.put(name, value);
  }

  Run start(String... arguments) throws IOException {
    String program = System.getenv().getOrDefault("TARN_COMMAND", "../tarn");
    List<String> command = new ArrayList<>(List.of(Path.of(program).toAbsolutePath().toString()));
    command.addAll(List.of(arguments));
    Path output = folder.resolve(++runs + ".out");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
    builder.environment().putAll(environment);
    return new Run(builder.start(), output);
  }

  /** Runs a command that must end with this status, and returns what it told the user. */
  String expect(int status, String... arguments) throws IOException, InterruptedException {
    try (Run run = start(arguments)) {
      Ending ending = run.ending();
      assertThat(ending.status()).as(ending.said()).isEqualTo(status);
      return ending.said();
    }
  }

  void execute(String sql) {
    try (Session session = engine.session(notice -> {})) {
      session.execute(sql).close();
    }
  }

  /** The rows of a query, sorted, with bars between their cells. */
  List<String> rows(String sql) {
    try (Session session = engine.session(notice -> {});
        dev.tarn.engine.Result result =
            session.execute("SELECT COLUMNS(*)::VARCHAR FROM (" + sql + ")")) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(
            IntStream.range(0, result.columns().size())
                .mapToObj(column -> String.valueOf(result.value(column)))
                .collect(joining("|")));
      }
      return rows.stream().sorted().toList();
    }
  }

  /** A table's definition, without its name. */
  TableSchema schema(String table) {
    return engine.store().table(TableName.of(table)).orElseThrow().definition().schema();
  }

  /** Asks until a query for one boolean gives true, while a run goes on. */
  void await(Run run, String sql) throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    for (String answer = answer(sql); !answer.equals("[true]"); answer = answer(sql)) {
      boolean waiting =
          !run.process().waitFor(250, TimeUnit.MILLISECONDS) && Instant.now().isBefore(deadline);
      assertThat(waiting)
          .as("%s gave %s: %s", sql, answer, Files.readString(run.output()))
          .isTrue();
    }
  }

  @Override
  public void close() {
    engine.close();
  }

  private String answer(String sql) {
    try {
      return rows(sql).toString();
    } catch (TarnException tableIsYetToCome) {
      return tableIsYetToCome.getMessage();
    }
  }
}
