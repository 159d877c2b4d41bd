package dev.tarn.cli.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Main;
import dev.tarn.cli.command.CommandContext;
import dev.tarn.ingest.destination.Meter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IngestCommandTest {
  @TempDir Path folder;

  private record Run(int status, String said) {}

  private Run ingest(String input, String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    CommandContext context =
        new CommandContext(
            new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)),
            out,
            err,
            Map.of("TARN_WAREHOUSE", folder.resolve("w").toString()));
    int status =
        Main.run(
            context,
            Stream.concat(Stream.of("ingest"), Stream.of(arguments)).toArray(String[]::new));
    assertThat(out.size()).isZero();
    return new Run(status, err.toString(StandardCharsets.UTF_8));
  }

  @Test
  void theStatusSaysWhetherRecordsWereSetAside() {
    Run created =
        ingest("id,qty\n1,5\n", "--table", "parts", "--create", "--primary-key", "id", "-");
    Run partly = ingest("id,qty\n2,6\n3,ma\u001bny\n", "--table", "parts", "-");
    Run stopped = ingest("id,qty\n3,many\n", "--table", "parts", "--on-record-error", "stop", "-");
    Run cleared = ingest("", "--replay-errors", "--on-record-error", "discard");

    assertThat(created.status()).isZero();
    assertThat(created.said())
        .contains(
            "Created parts (id BIGINT, qty BIGINT) with the key id.",
            "parts: 1 row written, 0 deleted");
    assertThat(partly.status()).isEqualTo(3);
    assertThat(partly.said())
        .contains("standard input, line 3 [INVALID_VALUE]", "parts.qty")
        .doesNotContain("\u001b");
    assertThat(stopped.status()).isOne();
    assertThat(cleared.said()).contains("Discarded 1 record.");
  }

  @Test
  void typedOptionsOverrideAPipelines() throws IOException {
    Files.writeString(folder.resolve("a.csv"), "id\n1\n");
    Path pipeline =
        Files.writeString(
            folder.resolve("p.yaml"), "source: a.csv\ntable: ignored\ncreate: true\n");

    assertThat(ingest("", "--pipeline", pipeline.toString(), "--table", "typed").said())
        .contains("typed: 1 row written");
  }

  @ParameterizedTest
  @CsvSource({
    "--table t, 2, Name a source",
    "-, 2, Name a table",
    "--table t --format xml -, 2, 'one of csv, json'",
    "--table t --operation-timeout soon -, 2, whole number",
    "--table t --primary-key id -, 2, needs --create",
    "--table t missing.csv, 1, no file or folder missing.csv",
    "--table t --create --kudu-masters 127.0.0.1:1 -, 2, tables that exist",
    "--create oracle://me:hunter2@db/x, 1, oracle://"
  })
  void refusalsSayWhatToChange(String arguments, int status, String message) {
    Run run = ingest("", arguments.split(" ", -1));

    assertThat(run.status()).isEqualTo(status);
    assertThat(run.said()).contains(message).doesNotContain("hunter2");
  }

  @Test
  void theBarShowsTheShareThatIsDone() {
    assertThat(ProgressBar.line(new Meter.Progress(false, 1234, 0.5), Duration.ofSeconds(65)))
        .isEqualTo("Loading " + "█".repeat(12) + "░".repeat(12) + "  50% 1,234 records, 1:05");
  }
}
