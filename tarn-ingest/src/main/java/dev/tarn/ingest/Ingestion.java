package dev.tarn.ingest;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.module.OptionalModule;
import dev.tarn.core.share.SharedWriter;
import dev.tarn.core.store.ErrorLog.ErrorRecord;
import dev.tarn.core.store.RemoteTables;
import dev.tarn.core.store.Store;
import dev.tarn.ingest.bulk.BulkLoad;
import dev.tarn.ingest.bulk.ClusterLoad;
import dev.tarn.ingest.destination.Destination;
import dev.tarn.ingest.destination.Handover;
import dev.tarn.ingest.destination.Meter;
import dev.tarn.ingest.destination.TableTotals;
import dev.tarn.ingest.destination.Tally;
import dev.tarn.ingest.destination.Targets;
import dev.tarn.ingest.expression.Expression;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.source.ErrorReplay;
import dev.tarn.ingest.source.FileSource;
import dev.tarn.ingest.source.LiveContext;
import dev.tarn.ingest.source.LiveSources;
import dev.tarn.ingest.source.PostSource;
import dev.tarn.ingest.source.Segment;
import dev.tarn.ingest.source.Source;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One run of ingest: records from a source, applied to a store's tables. */
public final class Ingestion {
  private static final String SOURCES_FOLDER = ".sources";

  private final Store store;
  private final OptionValues values;
  private final IngestOptions options;
  private final Notices notices;
  private final Meter meter = new Meter();
  private final List<TableTotals> tables = new ArrayList<>();
  private final List<ErrorRecord> firstErrors = new ArrayList<>();
  private final long startedAt = System.nanoTime();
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

  /** Does what {@code tarn ingest} does with these sources: files, a URL, or none for a replay. */
  public Summary apply(List<String> sources, Surroundings surroundings) {
    Usage.check(sources, values, surroundings.warehouse());
    if (options.replayErrors()) {
      return replayErrors();
    }
    return LiveSources.scheme(sources.get(0)).isPresent()
        ? withTargets(targets -> applyLive(sources.get(0), surroundings, targets))
        : applyFiles(sources, surroundings.standardInput());
  }

  /** Applies files and folders, and for the name {@code -} a stream. */
  public Summary applyFiles(List<String> names, InputStream standardInput) {
    return withTargets(
        targets -> run(new FileSource(names, standardInput, options, notices), options, targets));
  }

  /**
   * Applies a body in one commit for each table, or under the stop policy perhaps not at all. No
   * table is held until the body has ended.
   *
   * @param name the source that error records name; its extension hints at the format
   */
  public Summary applyPosted(String name, InputStream body, Receipt receipt) {
    Usage.checkPost(values);
    Summary summary =
        withTargets(
            targets ->
                run(new PostSource(name, body, receipt::entries, options), options, targets));
    if (meter.isStopped() && summary.changes() == 0) {
      throw new TarnException(ErrorCode.CANCELLED, "Stopped before %s was stored", name);
    }
    return summary;
  }

  /**
   * Applies the stored error records again: those of the table that the options name, or all. Each
   * goes to the table that it was meant for, and is read as it was then, unless an option differs.
   */
  Summary replayErrors() {
    return replayErrors(error -> true);
  }

  /** Replays just the chosen ones of those error records. */
  public Summary replayErrors(Predicate<ErrorRecord> chosen) {
    return withTargets(
        targets -> {
          Optional<String> only =
              options.table().filter(table -> !Expression.isExpression(table)).map(targets::label);
          Map<List<String>, List<ErrorRecord>> groups = new LinkedHashMap<>();
          for (ErrorRecord error : store.errors().records()) {
            if (only.isEmpty() || error.table() == null || only.get().equals(error.table())) {
              List<String> group =
                  List.of(
                      Objects.toString(error.table(), ""), ErrorReplay.changeLogOf(error).name());
              groups.computeIfAbsent(group, unused -> new ArrayList<>()).add(error);
            }
          }
          groups.forEach(
              (group, records) -> {
                if (records.stream().anyMatch(chosen)) {
                  run(
                      new ErrorReplay(store.errors(), records, chosen, options.read()),
                      replayOptions(group.get(0), group.get(1)),
                      targets);
                }
              });
        });
  }

  /** Safe to call from any thread. */
  public Meter.Progress progress() {
    return meter.progress();
  }

  /** Safe to call from any thread. */
  public Status status() {
    Tally tally = meter.tally();
    return new Status(tally.changes(), tally.errors(), tally.changesPerSecond(), tally.lag());
  }

  /**
   * Asks the run to commit what it has read, and end. Safe to call from any thread, at any time.
   */
  public void stop() {
    meter.stop();
    Source source = running;
    if (source != null) {
      source.interrupt();
    }
  }

  private void applyLive(String url, Surroundings surroundings, Targets targets) {
    boolean database = LiveSources.DATABASES.contains(LiveSources.scheme(url).orElse(""));
    OptionValues fixed = new OptionValues();
    if (database) {
      // A mirror has its connector write BIGINT UNSIGNED as a decimal.
      fixed.set(Option.CHANGE_LOG_FORMAT, "debezium").set(Option.BIGINT, "signed");
    }
    LiveContext context =
        new LiveContext(
            targets::states,
            surroundings.warehouse().resolve(SOURCES_FOLDER),
            IngestOptions.from(values.overriddenBy(fixed)),
            notices,
            surroundings.environment());
    LiveSources sources = OptionalModule.LIVE.service(LiveSources.class, notices::report);
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    // Kafka's classes look for each other through this, and new threads inherit it.
    thread.setContextClassLoader(sources.getClass().getClassLoader());
    try {
      if (options.dropSlot()) {
        sources.forget(url, context);
      } else {
        run(sources.open(url, context), context.options(), targets);
      }
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  private boolean loadOnCluster(List<Segment> segments, Handover table) {
    SharedWriter shared = SharedWriter.of(table.writer()).orElse(null);
    return shared != null
        && new BulkLoad(values, notices)
            .load(
                segments,
                table,
                shared.cluster(),
                (splits, decoding, errors) -> ClusterLoad.run(shared, splits, decoding, errors));
  }

  private IngestOptions replayOptions(String table, String changeLog) {
    OptionValues stored = new OptionValues().set(Option.CHANGE_LOG_FORMAT, changeLog);
    if (!table.isEmpty() && options.table().isEmpty()) {
      // As an expression, a table that is still missing fails its own records and no others.
      stored.set(Option.TABLE, "${'" + table.replace("\\", "\\\\").replace("'", "\\'") + "'}");
    }
    return IngestOptions.from(
        stored.overriddenBy(values).set(Option.FROM_START).set(Option.FOLLOW));
  }

  private Summary withTargets(Consumer<Targets> work) {
    try (RemoteTables cluster =
        options.client().masters().isEmpty()
            ? null
            : RemoteTables.connect(store, options.client())) {
      work.accept(new Targets(store, cluster));
    }
    return new Summary(
        List.copyOf(tables),
        meter.tally().errors(),
        List.copyOf(firstErrors),
        meter.tally().discarded(),
        resumed,
        notices.counts(),
        Duration.ofNanos(System.nanoTime() - startedAt));
  }

  private void run(Source source, IngestOptions rules, Targets targets) {
    running = source;
    try (source;
        Destination destination = new Destination(targets, rules, notices, meter)) {
      while (!meter.isStopped() && !source.isExhausted()) {
        List<Segment> segments = source.poll();
        if (segments.isEmpty()) {
          meter.tally().idle(source.isReachable());
        } else {
          destination.apply(
              segments,
              source instanceof FileSource && !rules.follow() ? this::loadOnCluster : null);
        }
        if (!meter.isStopped()) {
          source.acknowledge();
        }
      }
      tables.addAll(destination.tables());
      firstErrors.addAll(destination.firstErrors());
      resumed += destination.resumedSegments();
    }
  }
}
