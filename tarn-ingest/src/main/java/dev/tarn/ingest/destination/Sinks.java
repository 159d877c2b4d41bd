package dev.tarn.ingest.destination;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.record.RecordException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a run writes to. Each one's writer is taken when it is first needed, and kept
 * until {@link #release}.
 */
final class Sinks implements AutoCloseable {
  private static final Duration FOLLOWING_COMMIT_INTERVAL = Duration.ofSeconds(1);

  /** No one waits for part of a load, and each commit leaves files that have to be merged. */
  private static final Duration LOADING_COMMIT_INTERVAL = Duration.ofSeconds(15);

  private static final int RECORDS_PER_CLOCK_READ = 64;

  private final Run run;
  private final Routing routing;
  private final WriteQueue queue;
  private final Map<TableName, TableSink> open = new LinkedHashMap<>();
  private final Map<TableName, RecordException> refused = new HashMap<>();
  private Runnable beforeWaiting = () -> {};
  private @Nullable TableSink last;
  private long lastCommitAt = System.nanoTime();
  private int asked;

  Sinks(Run run, Routing routing) {
    this.run = run;
    this.routing = routing;
    this.queue = new WriteQueue(run.options().workerThreads());
  }

  /** Holds the table. Fails with a {@link RecordException} if it takes no rows. */
  TableSink get(TableName name) {
    if (last != null && last.name().equals(name)) {
      return last;
    }
    flushIfStopping();
    if (!exists(name)) {
      throw requireNonNull(refused.get(name));
    }
    TableSink sink = requireNonNull(open.get(name));
    if (!sink.isHeld()) {
      hold(sink);
    }
    last = sink;
    return sink;
  }

  boolean exists(TableName name) {
    if (!open.containsKey(name) && !refused.containsKey(name)) {
      try {
        open.put(name, new TableSink(name, run.targets().find(name), run, queue));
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

  /** Names what lets go of the other tables when one is busy, so that two runs cannot deadlock. */
  void beforeWaiting(Runnable letGo) {
    beforeWaiting = letGo;
  }

  /** Sets an entry of each table that is held. The others have had no rows since their commit. */
  void setState(List<TableName> tables, String key, String value) {
    for (TableName name : tables) {
      TableSink sink = open.get(name);
      if (sink != null && sink.isHeld()) {
        sink.setState(key, value);
      }
    }
  }

  /** Under the stop policy only one table has unwritten rows, so that failures come in order. */
  void flushIfStopping() {
    if (run.stopsAtErrors() && last != null) {
      last.flush();
    }
  }

  /** Whether it is time to commit a source that is open-ended, or one that will end. */
  boolean isCommitDue(boolean open) {
    return last != null
        && (open || ++asked % RECORDS_PER_CLOCK_READ == 0)
        && System.nanoTime() - lastCommitAt
            > (open ? FOLLOWING_COMMIT_INTERVAL : LOADING_COMMIT_INTERVAL).toNanos();
  }

  /** Starts to commit every table. Their positions must be those of their rows. */
  void commit() {
    for (TableSink sink : open.values()) {
      if (sink.isHeld()) {
        routing.state(sink.name()).forEach(sink::setState);
        sink.commit();
      }
    }
    run.errors().flush();
    lastCommitAt = System.nanoTime();
  }

  /** Commits every table, and returns once other writers can have them. */
  void commitAndRelease() {
    last = null;
    List<TableSink> held = open.values().stream().filter(TableSink::isHeld).toList();
    for (TableSink sink : held) {
      routing.state(sink.name()).forEach(sink::setState);
      sink.commitAndRelease(held.size() == 1);
    }
    await();
  }

  void await() {
    queue.await();
    run.errors().flush();
  }

  /** Lets other writers in, and gives up what has not been committed. */
  void release() {
    last = null;
    open.values().forEach(TableSink::release);
    queue.await();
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

  /** A run that follows its source waits for as long as another writer needs. */
  private void hold(TableSink sink) {
    if (open.values().stream().noneMatch(TableSink::isHeld)) {
      lastCommitAt = System.nanoTime();
    }
    while (true) {
      try {
        sink.hold();
        return;
      } catch (TarnException e) {
        if (e.code() != ErrorCode.TABLE_LOCKED
            || !run.options().follow()
            || run.meter().isStopped()) {
          throw e;
        }
        run.notices().report("Waiting for another writer of " + sink.name() + ".");
        beforeWaiting.run();
      }
    }
  }
}
