package dev.tarn.ingest.destination;

import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.changelog.ChangeLog;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.source.ReadContext;
import dev.tarn.ingest.source.Segment;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** A first pass over segments, which finds the tables and columns that loading them will need. */
final class Survey {
  private final Store store;
  private final IngestOptions options;
  private final Routing routing;
  private final RecordRules rules;
  private final Meter meter;
  private final ChangeLog log;
  private final Map<TableName, TableSurvey> tables = new LinkedHashMap<>();
  private final Map<TableName, Map<String, String>> states = new HashMap<>();

  Survey(Store store, IngestOptions options, Routing routing, RecordRules rules, Meter meter) {
    this.store = store;
    this.options = options;
    this.routing = routing;
    this.rules = rules;
    this.meter = meter;
    this.log = new ChangeLog(options.changeLogFormat(), new InputRecord());
  }

  Map<TableName, TableSurvey> tables() {
    return tables;
  }

  void read(Segment segment, ReadContext context) throws IOException {
    Positions positions = new Positions(segment, (table, key) -> state(table).get(key));
    try (Pass pass = new Pass(segment, positions.start(routing.literal()), context, options, log)) {
      pass.run(
          new Pass.Handler() {
            @Override
            public void change(Change change) {
              if (rules.includes(change)) {
                add(change, pass, positions);
              }
            }

            @Override
            public void malformed(RecordException reportedWhenLoaded) {}
          },
          meter::proceed);
    }
  }

  private void add(Change change, Pass pass, Positions positions) {
    try {
      TableName table = routing.tableOf(change);
      if (pass.offset() >= positions.heldUpTo(table) && rules.admit(change)) {
        tables.computeIfAbsent(table, this::start).add(change, pass.origin());
      }
    } catch (RecordException reportedWhenLoaded) {
      // A record that will not be let in has no say in the table's shape.
    }
  }

  private TableSurvey start(TableName name) {
    return new TableSurvey(
        name, store.table(name).map(table -> table.definition().schema()).orElse(null), options);
  }

  private Map<String, String> state(TableName name) {
    return states.computeIfAbsent(
        name, unused -> store.table(name).map(Table::state).orElse(Map.of()));
  }
}
