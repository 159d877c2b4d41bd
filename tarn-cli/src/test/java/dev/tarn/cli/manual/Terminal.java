package dev.tarn.cli.manual;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.cli.Invocation;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** A shell in an empty folder, whose commands mean what {@code manual/shell.sh} says. */
final class Terminal {
  private static final Path SCRIPTS = Page.CHECKOUT.resolve("tarn-cli/src/test/resources/manual");

  // The shell keeps its standard streams as 3 and 4, to ask for commands to be run in process.
  private static final String START =
      """
      exec 3>&1 4<&0 </dev/null >"$CALL/printed" 2>&1
      set -eo pipefail
      source "$SCRIPTS/shell.sh"
      [ ! -e "$SCRIPTS/$PAGE.sh" ] || source "$SCRIPTS/$PAGE.sh"
      """;

  private final Path folder;
  private final Path call;
  private final Map<String, String> variables = new HashMap<>();

  record Ending(int status, String printed) {}

  Terminal(Path temporary, Page page) throws IOException {
    this.folder = Files.createDirectory(temporary.resolve("home"));
    this.call = Files.createDirectory(temporary.resolve("call"));
    set("CALL", call);
    set("CHECKOUT", Page.CHECKOUT);
    set("PAGE", page.name());
    set("SCRIPTS", SCRIPTS);
    set("TARN_WAREHOUSE", warehouse());
  }

  Path warehouse() {
    return folder.resolve("warehouse");
  }

  void set(String variable, Object value) {
    variables.put(variable, value.toString());
  }

  /** Runs commands up to the first that fails. They find the argument in {@code $1}. */
  Ending type(String commands, String argument) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder("bash", "-c", START + commands, "example", argument)
            .directory(folder.toFile());
    builder.environment().putAll(variables);
    Process shell = builder.start();
    try (BufferedReader requests = shell.inputReader(UTF_8);
        Writer statuses = shell.outputWriter(UTF_8)) {
      while (requests.readLine() != null) {
        statuses.append(runInProcess() + "\n").flush();
      }
    }
    return new Ending(shell.onExit().join().exitValue(), Files.readString(call.resolve("printed")));
  }

  private int runInProcess() throws IOException {
    Invocation run =
        Invocation.of(
            warehouse(),
            Files.readAllBytes(call.resolve("in")),
            Files.readString(call.resolve("arguments")).split("\0"));
    Files.writeString(call.resolve("out"), run.out());
    Files.writeString(call.resolve("err"), run.err().replace(folder + "/", ""));
    return run.status();
  }
}
