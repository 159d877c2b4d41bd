package dev.tarn.live;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The checkout's {@code tarn} command, on one warehouse. */
final class Tarn {
  private static final Duration PATIENCE = Duration.ofMinutes(4);

  private final Path folder;
  private int runs;

  record Result(int status, String out, String err) {}

  /** A process that is killed without warning when it is closed. */
  record Run(Process process, Path out, Path err) implements AutoCloseable {
    Result result() throws IOException, InterruptedException {
      boolean ended = process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS);
      assertThat(ended).as(Files.readString(err)).isTrue();
      return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
    }

    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
    }
  }

  Tarn(Path folder) {
    this.folder = folder;
  }

  Run start(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(Path.of("../tarn").toAbsolutePath().toString()));
    command.addAll(List.of(arguments));
    Path out = folder.resolve(++runs + ".out");
    Path err = folder.resolve(runs + ".err");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
    builder.environment().put("TARN_WAREHOUSE", folder.resolve("warehouse").toString());
    builder.environment().put("TARN_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    return new Run(builder.start(), out, err);
  }

  Result run(String... arguments) throws IOException, InterruptedException {
    try (Run run = start(arguments)) {
      return run.result();
    }
  }

  /** Runs a command that must end with this status, and returns what it told the user. */
  String expect(int status, String... arguments) throws IOException, InterruptedException {
    Result result = run(arguments);
    assertThat(result.status()).as(result.err()).isEqualTo(status);
    return result.err();
  }

  /** The rows of a query, sorted, with bars between their cells. */
  List<String> rows(String sql) throws IOException, InterruptedException {
    Result result =
        run("sql", "--format", "json", "-e", "SELECT COLUMNS(*)::VARCHAR FROM (" + sql + ")");
    assertThat(result.status()).as(result.err()).isZero();
    return new ObjectMapper()
        .readTree(result.out())
        .valueStream()
        .map(row -> row.valueStream().map(JsonNode::asText).collect(joining("|")))
        .sorted()
        .toList();
  }

  /** Asks until a query for one boolean gives true, while a run goes on. */
  void await(Run run, String sql) throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!run("sql", "--format", "json", "-e", sql).out().contains("true")) {
      assertThat(run.process().isAlive() && Instant.now().isBefore(deadline))
          .as(sql + ": " + Files.readString(run.err()))
          .isTrue();
    }
  }
}
