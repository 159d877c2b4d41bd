package dev.tarn.ingest;

import dev.tarn.core.store.ErrorLog.ErrorRecord;
import dev.tarn.core.store.Store;
import dev.tarn.ingest.destination.Destination;
import dev.tarn.ingest.destination.Meter;
import dev.tarn.ingest.destination.Routing;
import dev.tarn.ingest.destination.TableTotals;
import dev.tarn.ingest.expression.Expression;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.source.ErrorReplay;
import dev.tarn.ingest.source.FileSource;
import dev.tarn.ingest.source.LiveContext;
import dev.tarn.ingest.source.LiveSources;
import dev.tarn.ingest.source.Segment;
import dev.tarn.ingest.source.Source;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One run of ingest: records from a source, applied to a store's tables. */
public final class Ingestion {
  private final Store store;
  private final OptionValues values;
  private final IngestOptions options;
  private final Notices notices;
  private final Meter meter = new Meter();
  private final List<TableTotals> tables = new ArrayList<>();
  private final List<ErrorRecord> firstErrors = new ArrayList<>();
  private final long startedAt = System.nanoTime();
  private long errors;
  private long discarded;
  private long resumed;
  private volatile @Nullable Source running;

  /**
   * Checks the options.
   *
   * @param listener takes notices for the user as they arise
   */
  public Ingestion(Store store, OptionValues values, Consumer<String> listener) {
    this.store = store;
    this.values = values;
    this.options = IngestOptions.from(values);
    this.notices = new Notices(listener);
  }

  /** Applies files and folders, and for the name {@code -} a stream. */
  public Summary applyFiles(List<String> names, InputStream standardInput) {
    run(new FileSource(names, standardInput, options, notices), options);
    return summary();
  }

  /**
   * Applies a database or a topic, or with {@code --drop-slot} removes what Tarn keeps for it.
   *
   * @param folder where sources may keep files of their own
   */
  public Summary applyLive(
      LiveSources sources,
      String url,
      Path folder,
      Function<String, Optional<String>> environment) {
    boolean database = LiveSources.DATABASES.contains(LiveSources.scheme(url).orElse(""));
    OptionValues fixed =
        database
            ? new OptionValues().set(Option.CHANGE_LOG_FORMAT, "debezium")
            : new OptionValues();
    LiveContext context =
        new LiveContext(
            store, folder, IngestOptions.from(values.overriddenBy(fixed)), notices, environment);
    if (options.dropSlot()) {
      sources.forget(url, context);
    } else {
      run(sources.open(url, context), context.options());
    }
    return summary();
  }

  /**
   * Applies the stored error records again: those of the table that the options name, or all. Each
   * goes to the table that it was meant for, and is read as it was then, unless an option differs.
   */
  public Summary replayErrors() {
    Optional<String> only =
        options
            .table()
            .filter(table -> !Expression.isExpression(table))
            .map(table -> Routing.literal(table).toString());
    Map<List<String>, List<ErrorRecord>> groups = new LinkedHashMap<>();
    for (ErrorRecord error : store.errors().records()) {
      if (only.isEmpty() || error.table() == null || only.get().equals(error.table())) {
        List<String> group =
            List.of(Objects.toString(error.table(), ""), ErrorReplay.changeLogOf(error).name());
        groups.computeIfAbsent(group, unused -> new ArrayList<>()).add(error);
      }
    }
    groups.forEach((group, records) -> replay(group.get(0), group.get(1), records));
    return summary();
  }

  /** Safe to call from any thread. */
  public Meter.Progress progress() {
    return meter.progress();
  }

  /** Asks the run to commit what it has read, and end. Safe to call from any thread. */
  public void stop() {
    meter.stop();
    Source source = running;
    if (source != null) {
      source.interrupt();
    }
  }

  private void replay(String table, String changeLog, List<ErrorRecord> records) {
    OptionValues stored = new OptionValues().set(Option.CHANGE_LOG_FORMAT, changeLog);
    if (!table.isEmpty() && options.table().isEmpty()) {
      // As an expression, a table that is still missing fails its own records and no others.
      stored.set(Option.TABLE, "${'" + table.replace("\\", "\\\\").replace("'", "\\'") + "'}");
    }
    run(
        new ErrorReplay(store.errors(), records, options.read()),
        IngestOptions.from(stored.overriddenBy(values)));
  }

  private void run(Source source, IngestOptions rules) {
    running = source;
    try (source;
        Destination destination = new Destination(store, rules, notices, meter)) {
      while (!meter.isStopped() && !source.isExhausted()) {
        List<Segment> segments = source.poll();
        if (!segments.isEmpty()) {
          destination.apply(segments);
        }
        if (!meter.isStopped()) {
          source.acknowledge();
        }
      }
      tables.addAll(destination.tables());
      firstErrors.addAll(destination.firstErrors());
      errors += destination.errorCount();
      discarded += destination.discardedCount();
      resumed += destination.resumedSegments();
    }
  }

  private Summary summary() {
    return new Summary(
        List.copyOf(tables),
        errors,
        List.copyOf(firstErrors),
        discarded,
        resumed,
        notices.counts(),
        Duration.ofNanos(System.nanoTime() - startedAt));
  }
}
