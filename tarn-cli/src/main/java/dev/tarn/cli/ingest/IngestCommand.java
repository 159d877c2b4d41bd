package dev.tarn.cli.ingest;

import static java.util.Objects.requireNonNull;

import dev.tarn.cli.command.CommandContext;
import dev.tarn.cli.command.ExitStatus;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Store;
import dev.tarn.ingest.Ingestion;
import dev.tarn.ingest.Summary;
import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.ingest.pipeline.Pipeline;
import dev.tarn.lake.LakeStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code tarn ingest}. */
@Command(
    name = "ingest",
    description =
        "Applies files, folders or standard input to tables, and goes on where it left off.",
    abbreviateSynopsis = true,
    sortOptions = false)
public final class IngestCommand implements Callable<Integer> {
  private static final String PIPELINE = "--pipeline";

  private final CommandContext context;

  private @Nullable CommandSpec spec;

  @Parameters(paramLabel = "SOURCE", description = "A file, a folder, or - for standard input.")
  private List<String> sources = new ArrayList<>();

  public IngestCommand(CommandContext context) {
    this.context = context;
  }

  @Override
  public Integer call() {
    CommandSpec command = requireNonNull(spec);
    Path file = command.findOption(PIPELINE).getValue();
    Pipeline pipeline =
        file == null
            ? new Pipeline(List.of(), new OptionValues(), List.of())
            : Pipeline.read(file, context::variable);
    pipeline.notices().forEach(context.err()::println);
    OptionValues values = pipeline.options().overriddenBy(typedOptions(command));
    List<String> names = sources.isEmpty() ? pipeline.sources() : sources;
    IngestOptions options = checked(command, values, names);
    try (StopOnSignal signal = new StopOnSignal()) {
      Summary summary;
      try (Store store = LakeStore.open(context.warehouse());
          ProgressBar bar = new ProgressBar(context)) {
        Ingestion ingestion = new Ingestion(store, values, bar::println);
        signal.stops(ingestion);
        bar.follow(ingestion);
        summary =
            options.replayErrors()
                ? ingestion.replayErrors()
                : ingestion.applyFiles(names, context.in());
      }
      SummaryText.lines(summary).forEach(context.err()::println);
      return summary.errors() > 0 ? ExitStatus.RECORDS_SET_ASIDE : ExitStatus.DONE;
    }
  }

  private static OptionValues typedOptions(CommandSpec command) {
    OptionValues values = new OptionValues();
    for (Option option : Option.values()) {
      OptionSpec typed = command.findOption(option.flag());
      if (command.commandLine().getParseResult().hasMatchedOption(typed)) {
        values.set(
            option,
            option.isSwitch()
                ? new String[] {String.valueOf(typed.<Object>getValue())}
                : typed.originalStringValues().toArray(String[]::new));
      }
    }
    return values;
  }

  private static IngestOptions checked(
      CommandSpec command, OptionValues values, List<String> names) {
    IngestOptions options;
    try {
      options = IngestOptions.from(values);
    } catch (TarnException e) {
      throw e.code() == ErrorCode.INVALID_OPTION
          ? new ParameterException(command.commandLine(), e.getMessage(), e)
          : e;
    }
    for (String name : names) {
      if (name.matches("(?s)[A-Za-z][\\w+:]*://.*")) {
        throw new TarnException(
            ErrorCode.NOT_SUPPORTED,
            "This release cannot read from a %s URL: capture the changes to a file, or pipe them in, with --change-log-format",
            name.substring(0, name.indexOf("//") + 2));
      }
    }
    Optional<String> problem = usageProblem(options, names);
    if (problem.isPresent()) {
      throw new ParameterException(command.commandLine(), problem.get());
    }
    return options;
  }

  private static Optional<String> usageProblem(IngestOptions options, List<String> names) {
    if (options.replayErrors()) {
      return options.onRecordError() == IngestOptions.OnRecordError.STOP
          ? Optional.of("--replay-errors tries every record, so it cannot stop at one.")
          : Optional.empty();
    }
    if (names.isEmpty()) {
      return Optional.of("Name a source: a file, a folder, or - for standard input.");
    }
    if (options.table().isEmpty() && options.changeLogFormat() == ChangeLogFormat.NONE) {
      return Optional.of(
          "Name a table with --table, or a log that names its own with --change-log-format.");
    }
    return options.primaryKeys().isEmpty() || options.create()
        ? Optional.empty()
        : Optional.of("--primary-key gives a new table its key, so it needs --create.");
  }

  /** Adds the options that pipeline files also have, from their one definition. */
  @Spec
  void addOptions(CommandSpec command) {
    spec = command;
    for (Option option : Option.values()) {
      OptionSpec.Builder builder =
          OptionSpec.builder(option.flag()).description(option.description());
      if (option.isSwitch()) {
        builder.type(boolean.class);
      } else {
        builder
            .paramLabel(option.label())
            .type(option.isRepeatable() ? String[].class : String.class);
      }
      command.addOption(builder.build());
    }
    command.addOption(
        OptionSpec.builder(PIPELINE)
            .paramLabel("FILE")
            .type(Path.class)
            .description("These options in YAML, or a pipeline exported from StreamSets.")
            .build());
  }
}
