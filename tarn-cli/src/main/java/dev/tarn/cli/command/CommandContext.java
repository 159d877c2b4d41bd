package dev.tarn.cli.command;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.embedded.SettingsFile;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** What every command is given: the standard streams, in UTF-8, and the options that all share. */
public final class CommandContext {
  private final InputStream in;
  private final OutputStream rawOut;
  private final PrintWriter out;
  private final PrintWriter err;
  private final Map<String, String> environment;

  @Option(
      names = {"-w", "--warehouse"},
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = "The warehouse folder. Default: TARN_WAREHOUSE, or ./warehouse.")
  private @Nullable Path warehouse;

  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      description = "Print a stack trace with an error.")
  private boolean verbose;

  @Option(
      names = "--spark",
      paramLabel = "MASTER",
      scope = ScopeType.INHERIT,
      description = "Run bulk ingest, refresh and OPTIMIZE on Spark, such as spark://host:7077.")
  private @Nullable String spark;

  public CommandContext(
      InputStream in, OutputStream out, OutputStream err, Map<String, String> environment) {
    this.in = in;
    this.rawOut = out;
    this.out = new PrintWriter(out, true, StandardCharsets.UTF_8);
    this.err = new PrintWriter(err, true, StandardCharsets.UTF_8);
    this.environment = environment;
  }

  public InputStream in() {
    return in;
  }

  public PrintWriter out() {
    return out;
  }

  /** Standard output for bulk results: unbuffered, and failed writes throw. */
  public OutputStream rawOut() {
    return rawOut;
  }

  /** For notices, progress and errors. */
  public PrintWriter err() {
    return err;
  }

  /** Whether both standard input and output are a terminal. */
  @SuppressWarnings("SystemConsoleNull") // The launcher keeps Java 17's meaning on later versions.
  public boolean isOnTerminal() {
    return System.console() != null;
  }

  /** An environment variable, unless it is unset or empty. */
  public Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
  }

  /** The folder given with {@code --warehouse}. */
  public Optional<Path> warehouseOption() {
    return Optional.ofNullable(warehouse);
  }

  public Path warehouse() {
    return warehouseOption()
        .orElseGet(() -> Path.of(variable("TARN_WAREHOUSE").orElse("warehouse")));
  }

  /** The warehouse's {@code tarn.yaml}, under the options that stand for its settings. */
  public Settings settings() {
    return SettingsFile.read(warehouse(), environment)
        .with(spark == null ? Map.of() : Map.of("spark.master", spark));
  }

  /** Tells the user something that is not an error. */
  public void notice(String message) {
    err.println("Notice: " + message);
  }

  /** Tells the user about a failure. One that a command throws is reported for it. */
  public void report(Throwable failure) {
    TarnException error = TarnException.from(failure);
    err.println("Error [" + error.code() + "]: " + error.getMessage());
    if (verbose) {
      failure.printStackTrace(err);
    }
  }
}
