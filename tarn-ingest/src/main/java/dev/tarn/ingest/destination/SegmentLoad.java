package dev.tarn.ingest.destination;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.changelog.Action;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.changelog.ChangeLog;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.source.ReadContext;
import dev.tarn.ingest.source.Segment;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies one segment's changes, and keeps each table's position in step with its rows. */
final class SegmentLoad implements Pass.Handler {
  private final Segment segment;
  private final IngestOptions options;
  private final Routing routing;
  private final RecordRules rules;
  private final Sinks sinks;
  private final RecordErrors errors;
  private final Positions positions;
  private @Nullable Pass pass;
  private long skipped;

  SegmentLoad(
      Segment segment,
      IngestOptions options,
      Routing routing,
      RecordRules rules,
      Sinks sinks,
      RecordErrors errors) {
    this.segment = segment;
    this.options = options;
    this.routing = routing;
    this.rules = rules;
    this.sinks = sinks;
    this.errors = errors;
    this.positions = new Positions(segment, (table, key) -> sinks.get(table).state(key));
  }

  /** Returns whether any of the segment was skipped because its table has it. */
  boolean run(ChangeLog log, List<String> columns, Notices notices, Meter meter)
      throws IOException {
    TableName literal = routing.literal();
    String start = positions.start(literal != null && sinks.exists(literal) ? literal : null);
    ReadContext context = new ReadContext(columns, notices, sinks::commit);
    try (Pass opened = new Pass(segment, start, context, options, log)) {
      pass = opened;
      try {
        opened.run(this, meter::proceed);
        sinks.flushIfStopping();
        markPositions(opened.offset(), opened.line());
        segment.loaded(opened.offset(), opened.line());
      } catch (RecordErrors.Stop stop) {
        throw stopAt(stop);
      }
    } catch (InterruptedIOException stoppedWhileWaiting) {
      meter.stop();
    }
    return start != null || skipped > 0;
  }

  @Override
  public void change(Change change) {
    Pass current = requireNonNull(pass);
    if (current.part() == 0 && !change.followsItsDelete() && sinks.isCommitDue()) {
      sinks.flushIfStopping();
      markPositions(current.offset(), current.line());
      sinks.commit();
    }
    if (!routing.includes(change)) {
      return;
    }
    TableName table = null;
    try {
      table = routing.tableOf(change);
      if (change.action() == Action.TRUNCATE && options.create() && !sinks.exists(table)) {
        return;
      }
      TableSink sink = sinks.get(table);
      if (current.offset() < positions.heldUpTo(table)) {
        skipped++;
      } else if (rules.admit(change)) {
        sink.add(change, current);
      } else {
        errors.discard();
      }
    } catch (RecordException e) {
      fail(table, e);
    }
  }

  @Override
  public void malformed(RecordException failure) {
    fail(routing.literal(), failure);
  }

  private void fail(@Nullable TableName table, RecordException failure) {
    Pass current = requireNonNull(pass);
    if ((table != null && sinks.exists(table)) || current.offset() >= positions.furthest()) {
      // An earlier row may be the first that fails.
      sinks.flushIfStopping();
      errors.add(table, current.place(), failure.code(), failure.getMessage());
    }
  }

  private TarnException stopAt(RecordErrors.Stop stop) {
    RecordPlace place = stop.place;
    markPositions(place.offset(), place.line());
    sinks.commit();
    sinks.await();
    return new TarnException(
        stop.code,
        "%s, line %d: %s. The records before it are stored, and none after it",
        segment.name(),
        place.line(),
        stop.getMessage());
  }

  private void markPositions(long offset, long line) {
    List<TableName> behind = positions.behind(offset);
    if (segment.positionKey().isEmpty() || behind.isEmpty()) {
      return;
    }
    try {
      String position = segment.position(offset, line);
      behind.forEach(table -> sinks.get(table).setState(segment.positionKey().get(), position));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
