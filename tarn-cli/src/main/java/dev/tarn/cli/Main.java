package dev.tarn.cli;

import dev.tarn.cli.check.CheckCommand;
import dev.tarn.cli.command.CommandContext;
import dev.tarn.cli.command.ExitStatus;
import dev.tarn.cli.demo.DemoCommand;
import dev.tarn.cli.ingest.IngestCommand;
import dev.tarn.cli.serve.ServeCommand;
import dev.tarn.cli.sql.SqlCommand;
import dev.tarn.cli.start.CompletionCommand;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Objects;
import java.util.TimeZone;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code tarn} command. */
@Command(
    name = "tarn",
    description = "A live analytical copy of operational data, with views that answer exactly.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT,
    sortOptions = false,
    usageHelpWidth = 100)
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    // With a configuration class that does nothing, java.util.logging has nowhere to write.
    System.setProperty("java.util.logging.config.class", Object.class.getName());
    System.setProperty("slf4j.provider", Warnings.class.getName());
    System.setProperty("slf4j.internal.verbosity", "ERROR");
    // DuckDB's driver passes timestamps through the default zone, whose clock changes shift them.
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    // Unlike System.out, this stream reports a closed pipe or a full disk.
    FileOutputStream out = new FileOutputStream(FileDescriptor.out);
    System.exit(run(new CommandContext(System.in, out, System.err, System.getenv()), arguments));
  }

  /** Runs one command and returns its exit status. */
  public static int run(CommandContext context, String... arguments) {
    try {
      return commandLine(context).execute(arguments);
    } catch (VirtualMachineError | LinkageError | AssertionError failure) {
      context.report(failure);
      return ExitStatus.FAILED;
    } finally {
      context.out().flush();
      context.err().flush();
    }
  }

  private static CommandLine commandLine(CommandContext context) {
    return new CommandLine(new Main())
        .addMixin("context", context)
        .addSubcommand(new DemoCommand(context))
        .addSubcommand(new SqlCommand(context))
        .addSubcommand(new IngestCommand(context))
        .addSubcommand(new ServeCommand(context))
        .addSubcommand(new CheckCommand(context))
        .addSubcommand(new CompletionCommand(context))
        .setOut(context.out())
        .setErr(context.err())
        .registerConverter(Path.class, Main::path)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler((problem, arguments) -> wrongUsage(problem, arguments))
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              context.report(failure);
              return ExitStatus.FAILED;
            });
  }

  /**
   * An empty path is most likely an unset variable, and Java would take it for the current folder.
   */
  private static Path path(String text) {
    if (text.isEmpty()) {
      throw new TypeConversionException("the path is empty");
    }
    return Path.of(text);
  }

  private static int wrongUsage(ParameterException problem, String[] arguments) {
    CommandSpec command = problem.getCommandLine().getCommandSpec();
    PrintWriter err = problem.getCommandLine().getErr();
    if (arguments.length == 0) {
      command.commandLine().usage(err);
    } else {
      err.println(problem.getMessage());
      UnmatchedArgumentException.printSuggestions(problem, err);
      err.println("See '" + command.qualifiedName() + " --help'.");
    }
    return ExitStatus.WRONG_USAGE;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"tarn " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }
}
