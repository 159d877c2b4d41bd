package dev.tarn.cli.ingest;

import static java.util.Objects.requireNonNull;

import dev.tarn.cli.command.CommandContext;
import dev.tarn.cli.command.ExitStatus;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.ingest.Ingestion;
import dev.tarn.ingest.Summary;
import dev.tarn.ingest.Surroundings;
import dev.tarn.ingest.Usage;
import dev.tarn.ingest.expression.Expression;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.ingest.pipeline.Pipeline;
import dev.tarn.ingest.source.LiveSources;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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

  private final CommandContext context;

  private @Nullable CommandSpec spec;

  @Parameters(
      paramLabel = "SOURCE",
      description =
          "A file, a folder, - for standard input, or a URL: postgres://user@host/db, mysql://, mariadb://, mongodb://, sqlserver://, kafka://host/topic.")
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
    Settings settings = context.settings();
    if (settings.get("spark.master").isPresent() && !isBulkLoad(options, names)) {
      context.notice(
          "Loading on this machine, not on the cluster: Spark takes files for one named table, without --follow.");
    }
    try (StopOnSignal signal = new StopOnSignal()) {
      Summary summary;
      try (ProgressBar bar = new ProgressBar(context);
          Engine engine = Warehouses.open(context.warehouse(), settings, bar::println)) {
        Ingestion ingestion = new Ingestion(engine.store(), values, bar::println);
        signal.stops(ingestion);
        bar.follow(ingestion);
        summary =
            ingestion.apply(
                names, new Surroundings(context.warehouse(), context.in(), context::variable));
      }
      if (!options.dropSlot()) {
        SummaryText.lines(summary).forEach(context.err()::println);
      }
      return summary.errors() > 0 ? ExitStatus.RECORDS_SET_ASIDE : ExitStatus.DONE;
    }
  }

  private static boolean isBulkLoad(IngestOptions options, List<String> names) {
    return !options.follow()
        && !options.replayErrors()
        && LiveSources.scheme(names.get(0)).isEmpty()
        && options.table().filter(table -> !Expression.isExpression(table)).isPresent();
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
    try {
      Usage.check(names, values, context.warehouse());
      return IngestOptions.from(values);
    } catch (TarnException e) {
      throw e.code() == ErrorCode.INVALID_OPTION
          ? new ParameterException(command.commandLine(), e.getMessage(), e)
          : e;
    }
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
