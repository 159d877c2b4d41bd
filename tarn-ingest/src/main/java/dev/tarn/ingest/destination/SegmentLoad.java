package dev.tarn.ingest.destination;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.changelog.Action;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.changelog.ChangeLog;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.source.ReadContext;
import dev.tarn.ingest.source.Segment;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Applies one segment's changes, and keeps each table's position in step with its rows. */
final class SegmentLoad implements Pass.Handler {
  /** Long enough for a writer in another process, which polls for the lock, to take its turn. */
  private static final Duration PAUSE = Duration.ofMillis(5);

  private final Segment segment;
  private final Run run;
  private final Routing routing;
  private final RecordRules rules;
  private final Sinks sinks;
  private final EarlierErrors earlierErrors;
  private final Positions positions;
  private final boolean atomic;
  private final boolean openEnded;
  private final boolean rereadsErrors;
  private @Nullable Pass pass;
  private boolean betweenRecords = true;
  private boolean idle;
  private long skipped;

  SegmentLoad(
      Segment segment,
      Run run,
      Routing routing,
      RecordRules rules,
      Sinks sinks,
      EarlierErrors earlierErrors) {
    this.segment = segment;
    this.run = run;
    this.routing = routing;
    this.rules = rules;
    this.sinks = sinks;
    this.earlierErrors = earlierErrors;
    this.atomic = segment.isAtomic();
    this.openEnded = run.options().follow() || segment.size() == 0;
    this.rereadsErrors = !atomic && earlierErrors.mayRecur(segment);
    this.positions = new Positions(segment, (table, key) -> sinks.get(table).state().get(key));
  }

  /** Returns whether any of the segment was skipped because its table has it. */
  boolean run(ChangeLog log, List<String> columns) throws IOException {
    sinks.beforeWaiting(this::letGo);
    if (segment.replacesLog()) {
      earlierErrors.forgetAll(segment);
    }
    TableName literal = routing.literal();
    String start = positions.start(literal != null && sinks.exists(literal) ? literal : null);
    ReadContext context = new ReadContext(columns, run.notices(), this::commitWhileIdle);
    try (Pass opened = new Pass(segment, start, context, run.options(), log)) {
      pass = opened;
      try {
        opened.run(this, run.meter()::proceed);
        sinks.flushIfStopping();
        markPositions(opened.offset(), opened.line());
        segment.loaded(opened.offset(), opened.line());
      } catch (RecordErrors.Stop stop) {
        throw stopAt(stop);
      }
    } catch (InterruptedIOException stoppedWhileWaiting) {
      run.meter().stop();
    } finally {
      sinks.beforeWaiting(() -> {});
    }
    return start != null || skipped > 0;
  }

  @Override
  public void change(Change change) {
    Pass current = requireNonNull(pass);
    betweenRecords = current.part() == 0 && !change.followsItsDelete();
    if (betweenRecords && !atomic && sinks.isCommitDue(openEnded)) {
      commit();
    }
    if (idle) {
      idle = false;
      run.meter().tally().begin(List.of(segment));
    }
    if (!rules.includes(change)) {
      return;
    }
    TableName table = null;
    try {
      table = routing.tableOf(change);
      boolean needsNoTable =
          change.action() == Action.DEFINE
              || (change.action() == Action.TRUNCATE && run.options().create());
      if (!needsNoTable || sinks.exists(table)) {
        apply(change, table, current);
      }
    } catch (RecordException e) {
      fail(table, e);
    }
  }

  @Override
  public void malformed(RecordException failure) {
    fail(routing.literal(), failure);
  }

  private void apply(Change change, TableName table, Pass current) {
    TableSink sink = sinks.get(table);
    if (current.offset() < positions.heldUpTo(table) || !positions.admits(sink)) {
      skipped++;
      return;
    }
    if (rereadsErrors) {
      forgetEarlierErrors(sink, current);
    }
    if (!rules.admit(change)) {
      run.meter().tally().countDiscarded(1);
    } else if (change.action() != Action.DEFINE) {
      sink.add(change, current);
    }
  }

  /** The old position goes first: after a crash it would pass records that no error keeps. */
  private void forgetEarlierErrors(TableSink sink, Pass current) {
    if (earlierErrors.isFirstVisit(sink.name(), segment)) {
      segment.positionKey().ifPresent(key -> sink.setState(key, ""));
      sink.commit();
      sinks.await();
    }
    earlierErrors.forget(sink.name(), current);
  }

  private void fail(@Nullable TableName table, RecordException failure) {
    Pass current = requireNonNull(pass);
    boolean exists = table != null && sinks.exists(table);
    if (exists
        ? positions.admits(sinks.get(requireNonNull(table)))
        : current.offset() >= positions.furthest()) {
      // An earlier row may be the first that fails.
      sinks.flushIfStopping();
      run.errors().add(table, current.place(), failure.code(), failure.getMessage());
    }
  }

  private TarnException stopAt(RecordErrors.Stop stop) {
    RecordPlace place = stop.place;
    if (!atomic) {
      markPositions(place.offset(), place.line());
      sinks.commit();
      sinks.await();
    }
    return new TarnException(
        stop.code,
        "%s, line %d: %s. %s",
        segment.name(),
        place.line(),
        stop.getMessage(),
        atomic
            ? "None of these records is stored"
            : "The records before it are stored, and none after it");
  }

  private void commit() {
    if (!openEnded) {
      markProgress();
      sinks.commit();
      return;
    }
    letGo();
    if (segment.positionKey().isEmpty()) {
      run.meter().tally().begin(List.of(segment));
    }
    LockSupport.parkNanos(PAUSE.toNanos());
  }

  private void letGo() {
    if (betweenRecords && !atomic) {
      markProgress();
      sinks.commitAndRelease();
    }
  }

  /** Only a stream keeps its reader waiting, and a stream has no position. */
  private void commitWhileIdle() {
    sinks.commitAndRelease();
    run.meter().tally().idle(true);
    idle = true;
  }

  private void markProgress() {
    sinks.flushIfStopping();
    if (pass != null) {
      markPositions(pass.offset(), pass.line());
    }
  }

  private void markPositions(long offset, long line) {
    List<TableName> behind = positions.behind(offset);
    if (segment.positionKey().isEmpty() || behind.isEmpty()) {
      return;
    }
    try {
      sinks.setState(behind, segment.positionKey().get(), segment.position(offset, line));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
