package dev.tarn.ingest.destination;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.store.Store;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The tables that a run writes to, each opened when it is first needed. */
final class Sinks implements AutoCloseable {
  private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(2);

  private final Store store;
  private final IngestOptions options;
  private final Notices notices;
  private final RecordErrors errors;
  private final Routing routing;
  private final WriteQueue queue;
  private final boolean stopping;
  private final Map<TableName, TableSink> open = new LinkedHashMap<>();
  private final Map<TableName, RecordException> refused = new HashMap<>();
  private @Nullable TableSink last;
  private long lastCommitAt = System.nanoTime();

  Sinks(Store store, IngestOptions options, Notices notices, RecordErrors errors, Routing routing) {
    this.store = store;
    this.options = options;
    this.notices = notices;
    this.errors = errors;
    this.routing = routing;
    this.queue = new WriteQueue(options.workerThreads());
    this.stopping = options.onRecordError() == IngestOptions.OnRecordError.STOP;
  }

  /** Fails with a {@link RecordException} if the table takes no rows. */
  TableSink get(TableName name) {
    if (last != null && last.name().equals(name)) {
      return last;
    }
    flushIfStopping();
    if (!exists(name)) {
      throw requireNonNull(refused.get(name));
    }
    last = requireNonNull(open.get(name));
    return last;
  }

  boolean exists(TableName name) {
    if (!open.containsKey(name) && !refused.containsKey(name)) {
      try {
        open.put(name, new TableSink(Targets.find(store, name), options, notices, queue, errors));
      } catch (RecordException e) {
        refused.put(name, e);
      }
    }
    return open.containsKey(name);
  }

  /** Looks again for the tables that were missing. */
  void forgetMissing() {
    refused.clear();
  }

  /** Under the stop policy only one table has unwritten rows, so that failures come in order. */
  void flushIfStopping() {
    if (stopping && last != null) {
      last.flush();
    }
  }

  boolean isCommitDue() {
    return System.nanoTime() - lastCommitAt > COMMIT_INTERVAL.toNanos();
  }

  /** Starts to commit every table. Their positions must be those of their rows. */
  void commit() {
    for (TableSink sink : open.values()) {
      routing.state(sink.name()).forEach(sink::setState);
      sink.commit();
    }
    errors.flush();
    lastCommitAt = System.nanoTime();
  }

  void await() {
    queue.await();
    errors.flush();
  }

  List<TableTotals> totals() {
    return open.values().stream().map(TableSink::totals).toList();
  }

  /** Gives up what is not committed. */
  @Override
  public void close() {
    queue.close();
    open.values().forEach(TableSink::close);
  }
}
