package dev.tarn.cli.sql;

import dev.tarn.cli.command.CommandContext;
import dev.tarn.cli.command.ExitStatus;
import dev.tarn.cli.output.Format;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Session;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tarn sql}. */
@Command(
    name = "sql",
    description = {
      "Run SQL statements, stopping at the first failure.",
      "With neither -e nor -f: standard input, or a shell on a terminal."
    })
public final class SqlCommand implements Callable<Integer> {
  private final CommandContext context;

  @ArgGroup private Input input = new Input();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "How to print results: table (the default), csv or json.")
  private Format format = Format.TABLE;

  public SqlCommand(CommandContext context) {
    this.context = context;
  }

  @Override
  public Integer call() throws IOException {
    Path file = input.file;
    // Opened first, so that a mistyped name does not leave a new warehouse behind.
    try (InputStream script = file == null || file.toString().equals("-") ? null : open(file);
        Engine engine = Warehouses.open(context.warehouse(), context.settings(), context::notice);
        Session session = engine.session(context::notice)) {
      ScriptRunner runner = new ScriptRunner(session, context.rawOut(), format);
      if (!input.statements.isEmpty()) {
        input.statements.forEach(runner::run);
      } else if (script != null) {
        runner.run(script, String.valueOf(file));
      } else if (file != null || !context.isOnTerminal()) {
        runner.run(context.in(), "standard input");
      } else {
        new Shell(session, context, format).run();
      }
    }
    return ExitStatus.DONE;
  }

  private static InputStream open(Path file) {
    try {
      return Files.newInputStream(file);
    } catch (IOException failure) {
      throw new TarnException(
          ErrorCode.INVALID_INPUT,
          failure,
          "Cannot read the script %s: %s",
          file,
          failure instanceof NoSuchFileException
              ? "there is no such file"
              : "check its permissions");
    }
  }

  private static final class Input {
    @Option(
        names = {"-e", "--execute"},
        paramLabel = "SQL",
        description = "Statements to run. May be repeated.")
    private List<String> statements = new ArrayList<>();

    @Option(
        names = {"-f", "--file"},
        paramLabel = "FILE",
        description = "A script to run, or - for standard input.")
    private @Nullable Path file;
  }
}
