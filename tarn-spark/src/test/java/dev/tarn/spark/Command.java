package dev.tarn.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Main;
import dev.tarn.cli.command.CommandContext;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** How a {@code tarn} command ended, and all that it printed. */
record Command(int status, String output) {
  /** Runs it in this process. */
  static Command here(Path warehouse, String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Map<String, String> environment = Map.of("TARN_WAREHOUSE", warehouse.toString());
    int status =
        Main.run(
            new CommandContext(InputStream.nullInputStream(), out, out, environment), arguments);
    return new Command(status, out.toString(StandardCharsets.UTF_8));
  }

  /** Tarn in a process of its own, where it finds the tests' Spark. */
  static ProcessBuilder apart(Path warehouse, String... arguments) {
    List<String> command =
        new ArrayList<>(List.of(Main.class.getName(), "-w", warehouse.toString()));
    Collections.addAll(command, arguments);
    return TestSpark.java(System.getProperty("java.class.path"), command);
  }

  /** Runs a process, and meanwhile shows a watcher what it has printed so far, again and again. */
  static Command run(ProcessBuilder builder, Path folder, Consumer<String> watcher)
      throws IOException, InterruptedException {
    Path log = Files.createTempFile(folder, "command", ".log");
    Process process =
        builder
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      Instant deadline = Instant.now().plus(Duration.ofMinutes(8));
      while (!process.waitFor(50, TimeUnit.MILLISECONDS)) {
        assertThat(Instant.now()).as("the end of %s", Files.readString(log)).isBefore(deadline);
        watcher.accept(Files.readString(log));
      }
      return new Command(process.exitValue(), Files.readString(log));
    } finally {
      TestSpark.kill(process);
    }
  }
}
