package dev.tarn.cli.serve;

import dev.tarn.cli.command.CommandContext;
import dev.tarn.cli.command.ExitStatus;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tarn serve}. */
@Command(
    name = "serve",
    description = {
      "Serve Postgres clients, HTTP and the console, and keep pipelines running and views fresh.",
      "The first start creates the user tarn, with TARN_PASSWORD or a password that it shows once."
    })
public final class ServeCommand implements Callable<Integer> {
  private final CommandContext context;

  @Mixin private Listening listening = new Listening();

  @Option(
      names = "--pipeline",
      paramLabel = "FILE",
      arity = "1..*",
      description = "Pipelines to keep running, as tarn ingest --pipeline takes them.")
  private List<Path> pipelines = new ArrayList<>();

  public ServeCommand(CommandContext context) {
    this.context = context;
  }

  @Override
  public Integer call() {
    new Serving(context, listening).run(pipelines);
    return ExitStatus.DONE;
  }
}
