package dev.tarn.cli;

import dev.tarn.cli.command.CommandContext;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;

/** How a command ended, and what it printed. */
public record Invocation(int status, String out, String err) {
  /** Runs a command in this process. */
  public static Invocation of(Path warehouse, byte[] input, String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Map<String, String> environment = Map.of("TARN_WAREHOUSE", warehouse.toString());
    int status =
        Main.run(
            new CommandContext(new ByteArrayInputStream(input), out, err, environment), arguments);
    return new Invocation(
        status, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
  }

  public static Invocation of(Path warehouse, String... arguments) {
    return of(warehouse, new byte[0], arguments);
  }
}
