package dev.tarn.ingest.destination;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Store;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.ingest.record.Notices;
import java.util.List;

/** What {@code --create} does: makes tables, and adds and widens their columns. */
final class TableShaper {
  private final Run run;
  private final Store store;
  private final Sinks sinks;

  TableShaper(Run run, Sinks sinks) {
    this.run = run;
    this.store = run.targets().store();
    this.sinks = sinks;
  }

  /** There must be nothing uncommitted. */
  void fit(TableName name, TableSurvey survey) {
    if (survey.isEmpty() || (!sinks.exists(name) && create(name, survey))) {
      return;
    }
    sinks.forgetMissing();
    if (sinks.exists(name)) {
      TableSink sink = sinks.get(name);
      List<Alteration> alterations = survey.alterations(sink.definition());
      sink.alter(alterations);
      alterations.forEach(alteration -> announce(name, alteration));
    }
  }

  /** Returns false if another run, or a view, has the name by now. */
  private boolean create(TableName name, TableSurvey survey) {
    TableDefinition definition = survey.newDefinition();
    if (!store.schemas().contains(name.schema())) {
      unlessThere(() -> store.createSchema(name.schema()));
    }
    if (!unlessThere(() -> store.create(name, definition))) {
      return false;
    }
    TableSchema schema = definition.schema();
    Notices notices = run.notices();
    notices.report(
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
    return true;
  }

  private static boolean unlessThere(Runnable create) {
    try {
      create.run();
      return true;
    } catch (TarnException e) {
      if (e.code() != ErrorCode.ALREADY_EXISTS) {
        throw e;
      }
      return false;
    }
  }

  private void announce(TableName table, Alteration alteration) {
    if (alteration instanceof Alteration.AddColumn added) {
      run.notices()
          .report(
              "Added "
                  + table
                  + "."
                  + added.name()
                  + " "
                  + added.type()
                  + "; it is NULL in the rows already stored.");
    } else if (alteration instanceof Alteration.WidenColumn widened) {
      run.notices()
          .report("Widened " + table + "." + widened.name() + " to " + widened.type() + ".");
    }
  }
}
