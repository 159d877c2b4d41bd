package dev.tarn.ingest.destination;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.ErrorLog.ErrorRecord;
import dev.tarn.core.store.Store;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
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
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Applies segments to a store's tables, by the rules that the options set. For one thread. */
public final class Destination implements AutoCloseable {
  private final Store store;
  private final IngestOptions options;
  private final Notices notices;
  private final Meter meter;
  private final Routing routing;
  private final RecordRules rules;
  private final RecordErrors errors;
  private final Sinks sinks;
  private final ChangeLog log;
  private long resumedSegments;

  /** Fails at once if the options name a table or a column that is not there. */
  public Destination(Store store, IngestOptions options, Notices notices, Meter meter) {
    this.store = store;
    this.options = options;
    this.notices = notices;
    this.meter = meter;
    this.routing = new Routing(store, options);
    this.rules = new RecordRules(options);
    this.errors = new RecordErrors(store.errors(), options.onRecordError());
    this.log = new ChangeLog(options.changeLogFormat(), new InputRecord());
    checkLiteralTable();
    this.sinks = new Sinks(store, options, notices, errors, routing);
  }

  /** Returns once the segments' rows, errors and positions are committed. */
  public void apply(List<Segment> segments) {
    if (options.create()) {
      prepareTables(segments);
    }
    sinks.forgetMissing();
    List<String> columns = expectedColumns();
    meter.measure(
        segments,
        false,
        reading(
            segment -> {
              SegmentLoad load = new SegmentLoad(segment, options, routing, rules, sinks, errors);
              resumedSegments += load.run(log, columns, notices, meter) ? 1 : 0;
            }));
    sinks.commit();
    sinks.await();
    TableName literal = routing.literal();
    if (literal != null && !options.follow() && !meter.isStopped() && !sinks.exists(literal)) {
      notices.say("There was no record to make " + literal + " from, so it is not created.");
    }
  }

  public List<TableTotals> tables() {
    return sinks.totals();
  }

  public long errorCount() {
    return errors.stored();
  }

  public List<ErrorRecord> firstErrors() {
    return errors.examples();
  }

  public long discardedCount() {
    return errors.discarded();
  }

  /** How many segments an earlier run had applied, wholly or in part. */
  public long resumedSegments() {
    return resumedSegments;
  }

  @Override
  public void close() {
    sinks.close();
  }

  private void checkLiteralTable() {
    TableName name = routing.literal();
    if (name == null) {
      return;
    }
    TableSchema schema;
    try {
      schema = Targets.find(store, name).definition().schema();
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
        .flatMap(store::table)
        .map(table -> table.definition().schema().columns().stream().map(Column::name).toList())
        .orElse(List.of());
  }

  private void prepareTables(List<Segment> segments) {
    Survey survey = new Survey(store, options, routing, rules, meter);
    ReadContext context = new ReadContext(expectedColumns(), Notices.silent(), () -> {});
    meter.measure(segments, true, reading(segment -> survey.read(segment, context)));
    sinks.forgetMissing();
    survey
        .tables()
        .forEach(
            (name, table) -> {
              if (meter.isStopped() || table.isEmpty()) {
                return;
              }
              if (store.table(name).isEmpty()) {
                create(name, table);
              } else if (sinks.exists(name)) {
                alter(sinks.get(name), table);
              }
            });
  }

  private void create(TableName name, TableSurvey survey) {
    TableSchema schema = survey.newSchema();
    if (!store.schemas().contains(name.schema())) {
      store.createSchema(name.schema());
    }
    store.create(name, TableDefinition.of(schema, Map.of()));
    notices.say(
        "Created "
            + name
            + schema.columns().stream()
                .map(column -> column.name() + " " + column.type())
                .collect(joining(", ", " (", ")"))
            + (schema.hasPrimaryKey()
                ? " with the key " + String.join(", ", schema.primaryKey()) + "."
                : " as a log table, without a key."));
    survey.misfits().forEach(notices::say);
    if (survey.sawUntypedDebezium()) {
      notices.say(
          "The events have no schema, so decimals stay base64 text and times stay numbers. To get"
              + " their types, create the table first.");
    }
  }

  private void alter(TableSink sink, TableSurvey survey) {
    List<Alteration> alterations = survey.alterations(sink.schema());
    if (!alterations.isEmpty()) {
      sink.alter(alterations);
    }
    for (Alteration alteration : alterations) {
      if (alteration instanceof Alteration.AddColumn added) {
        notices.say(
            "Added "
                + sink.name()
                + "."
                + added.name()
                + " "
                + added.type()
                + "; it is NULL in the rows already stored.");
      } else if (alteration instanceof Alteration.WidenColumn widened) {
        notices.say(
            "Widened " + sink.name() + "." + widened.name() + " to " + widened.type() + ".");
      }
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
