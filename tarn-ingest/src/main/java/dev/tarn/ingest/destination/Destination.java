package dev.tarn.ingest.destination;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.ErrorLog.ErrorRecord;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.ingest.changelog.ChangeLog;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.source.ReadContext;
import dev.tarn.ingest.source.ReadFailures;
import dev.tarn.ingest.source.Segment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Applies segments to tables, by the rules that the options set. For one thread. */
public final class Destination implements AutoCloseable {
  private final Run run;
  private final Routing routing;
  private final RecordRules rules;
  private final Sinks sinks;
  private final EarlierErrors earlierErrors;
  private final ChangeLog log;
  private long resumedSegments;

  /** Fails at once if the options name a table or a column that is not there. */
  public Destination(Targets targets, IngestOptions options, Notices notices, Meter meter) {
    RecordErrors errors = new RecordErrors(targets, options.onRecordError(), meter.tally());
    this.run = new Run(options, notices, meter, targets, errors);
    this.routing = new Routing(targets, options);
    this.rules = new RecordRules(options);
    this.earlierErrors = new EarlierErrors(run);
    this.log = new ChangeLog(options.changeLogFormat(), new InputRecord());
    checkLiteralTable();
    this.sinks = new Sinks(run, routing);
  }

  /** Returns once the segments' rows, errors and positions are committed, and holds no table. */
  public void apply(List<Segment> segments) {
    apply(segments, null);
  }

  /** Offers the segments to a loader first, if they all go to one table. */
  public void apply(List<Segment> segments, Handover.@Nullable Loader elsewhere) {
    Meter meter = run.meter();
    meter.tally().begin(segments);
    if (run.options().create()) {
      prepareTables(segments);
    }
    sinks.forgetMissing();
    if (!handOver(segments, elsewhere)) {
      load(segments);
    }
    if (!meter.isStopped() || segments.stream().noneMatch(Segment::isAtomic)) {
      sinks.commitAndRelease();
    } else {
      sinks.release();
    }
    meter.tally().end();
    TableName literal = routing.literal();
    if (literal != null
        && !run.options().follow()
        && !meter.isStopped()
        && !sinks.exists(literal)) {
      run.notices().say("There was no record to make " + literal + " from, so it is not created.");
    }
  }

  public List<TableTotals> tables() {
    return sinks.totals();
  }

  public List<ErrorRecord> firstErrors() {
    return run.errors().examples();
  }

  /** How many segments an earlier run had applied, wholly or in part. */
  public long resumedSegments() {
    return resumedSegments;
  }

  @Override
  public void close() {
    sinks.close();
  }

  private boolean handOver(List<Segment> segments, Handover.@Nullable Loader elsewhere) {
    TableName literal = routing.literal();
    if (elsewhere == null || literal == null || !sinks.exists(literal) || run.meter().isStopped()) {
      return false;
    }
    boolean outdatesErrors = segments.stream().anyMatch(earlierErrors::mayRecur);
    if (elsewhere.load(segments, new Handover(sinks.get(literal), run, outdatesErrors))) {
      return true;
    }
    sinks.release();
    return false;
  }

  private void load(List<Segment> segments) {
    List<String> columns = expectedColumns();
    Reading load =
        segment -> {
          SegmentLoad one = new SegmentLoad(segment, run, routing, rules, sinks, earlierErrors);
          resumedSegments += one.run(log, columns) ? 1 : 0;
        };
    run.meter().measure(segments, false, reading(load));
  }

  private void checkLiteralTable() {
    TableName name = routing.literal();
    IngestOptions options = run.options();
    if (name == null) {
      return;
    }
    TableSchema schema;
    try {
      schema = run.targets().find(name).definition().schema();
    } catch (RecordException e) {
      if (options.create() && e.code() == ErrorCode.TABLE_NOT_FOUND) {
        return;
      }
      throw new TarnException(e.code(), "%s", e.getMessage());
    }
    if (!options.create()) {
      options.mappings().keySet().forEach(schema::column);
    }
    List<String> key = options.primaryKey(name).orElse(schema.primaryKey());
    if (!key.stream()
        .map(Name::loose)
        .collect(toSet())
        .equals(schema.primaryKey().stream().map(Name::loose).collect(toSet()))) {
      throw new TarnException(
          ErrorCode.INVALID_OPTION,
          "%s exists with %s, which --primary-key %s cannot change: drop the table, or leave out the option",
          name,
          schema.hasPrimaryKey() ? "the key " + String.join(",", schema.primaryKey()) : "no key",
          String.join(",", key));
    }
  }

  private List<String> expectedColumns() {
    return Optional.ofNullable(routing.literal())
        .flatMap(run.targets()::table)
        .map(table -> table.definition().schema().columns().stream().map(Column::name).toList())
        .orElse(List.of());
  }

  private void prepareTables(List<Segment> segments) {
    Survey survey = new Survey(run.targets().store(), run.options(), routing, rules, run.meter());
    ReadContext context = new ReadContext(expectedColumns(), Notices.silent(), () -> {});
    run.meter().measure(segments, true, reading(segment -> survey.read(segment, context)));
    sinks.forgetMissing();
    if (!run.meter().isStopped()) {
      survey.tables().forEach(new TableShaper(run, sinks)::fit);
    }
  }

  private interface Reading {
    void read(Segment segment) throws IOException;
  }

  private static Consumer<Segment> reading(Reading reading) {
    return segment -> {
      try {
        reading.read(segment);
      } catch (IOException e) {
        throw ReadFailures.of(segment.name(), e);
      } catch (UncheckedIOException e) {
        throw ReadFailures.of(segment.name(), requireNonNull(e.getCause()));
      }
    };
  }
}
