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
import dev.tarn.ingest.source.LiveSources;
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
    description = "Applies files, databases or topics to tables, and goes on where it left off.",
    abbreviateSynopsis = true,
    sortOptions = false)
public final class IngestCommand implements Callable<Integer> {
  private static final String PIPELINE = "--pipeline";
  private static final String SOURCES = ".sources";

  private final CommandContext context;

  private @Nullable CommandSpec spec;

  @Parameters(
      paramLabel = "SOURCE",
      description =
          "A file, a folder, - for standard input, or a URL: postgres://user@host/db, mysql://, mariadb://, mongodb://, kafka://host/topic.")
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
    boolean url = !options.replayErrors() && LiveSources.scheme(names.get(0)).isPresent();
    LiveSources live = url ? LiveModule.load(context.err()) : null;
    try (StopOnSignal signal = new StopOnSignal()) {
      Summary summary;
      try (Store store = LakeStore.open(context.warehouse());
          ProgressBar bar = new ProgressBar(context)) {
        Ingestion ingestion = new Ingestion(store, values, bar::println);
        signal.stops(ingestion);
        bar.follow(ingestion);
        if (options.replayErrors()) {
          summary = ingestion.replayErrors();
        } else if (live != null) {
          summary =
              ingestion.applyLive(
                  live, names.get(0), context.warehouse().resolve(SOURCES), context::variable);
        } else {
          summary = ingestion.applyFiles(names, context.in());
        }
      }
      if (!options.dropSlot()) {
        SummaryText.lines(summary).forEach(context.err()::println);
      }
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

  private IngestOptions checked(CommandSpec command, OptionValues values, List<String> names) {
    IngestOptions options;
    try {
      options = IngestOptions.from(values);
    } catch (TarnException e) {
      throw e.code() == ErrorCode.INVALID_OPTION
          ? new ParameterException(command.commandLine(), e.getMessage(), e)
          : e;
    }
    for (String name : names) {
      String scheme = LiveSources.scheme(name).orElse(LiveSources.KAFKA);
      if (!scheme.equals(LiveSources.KAFKA) && !LiveSources.DATABASES.contains(scheme)) {
        throw new TarnException(
            ErrorCode.NOT_SUPPORTED,
            "Tarn cannot read from a %s:// URL, only from postgres, mysql, mariadb, mongodb and kafka: capture the changes to a file or a topic, and name its --change-log-format",
            scheme);
      }
    }
    Optional<String> problem = usageProblem(options, names);
    if (problem.isPresent()) {
      throw new ParameterException(command.commandLine(), problem.get());
    }
    return options;
  }

  private Optional<String> usageProblem(IngestOptions options, List<String> names) {
    if (options.replayErrors()) {
      return options.onRecordError() == IngestOptions.OnRecordError.STOP
          ? Optional.of("--replay-errors tries every record, so it cannot stop at one.")
          : Optional.empty();
    }
    if (names.isEmpty()) {
      return Optional.of("Name a source: a file, a folder, a URL, or - for standard input.");
    }
    List<String> schemes =
        names.stream().flatMap(name -> LiveSources.scheme(name).stream()).toList();
    if (!schemes.isEmpty() && names.size() > 1) {
      return Optional.of("A URL must be a run's only source.");
    }
    Path warehouse = context.warehouse().toAbsolutePath().normalize();
    for (String name : names) {
      if (schemes.isEmpty()
          && !name.isEmpty()
          && warehouse.startsWith(Path.of(name).toAbsolutePath().normalize())) {
        return Optional.of(
            "The folder "
                + name
                + " holds the warehouse: name the files in it, or keep the warehouse elsewhere with -w.");
      }
    }
    boolean database = schemes.stream().anyMatch(LiveSources.DATABASES::contains);
    if (!database && (options.dropSlot() || !options.snapshot().isEmpty())) {
      return Optional.of("--snapshot and --drop-slot need a database's URL.");
    }
    if (!database
        && options.table().isEmpty()
        && options.changeLogFormat() == ChangeLogFormat.NONE) {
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
