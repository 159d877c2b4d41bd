package dev.tarn.engine.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.DataType.Kind;
import dev.tarn.engine.materialized.StateQueries;
import dev.tarn.engine.materialized.View;
import dev.tarn.engine.materialized.ViewDefinition;
import dev.tarn.engine.materialized.ViewPlan;
import dev.tarn.engine.materialized.ViewProgress;
import dev.tarn.engine.materialized.ViewVersion;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.relation.Relation;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.rollup.StateLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Computes a view again from its bases as they were at its last refresh, and compares. */
final class ViewCheck {
  private static final String SIDE = StateLayout.PREFIX + "side";

  private final QueryRunner runner;
  private final Snapshot snapshot;
  private final ViewVersion version;

  ViewCheck(QueryRunner runner, Snapshot snapshot, View view) {
    this.runner = runner;
    this.snapshot = snapshot;
    this.version = runner.context().catalog().open(snapshot, view);
  }

  /** Says what was verified, or throws what is wrong. */
  String run() {
    ViewProgress progress = version.progress().orElse(null);
    Optional<String> invalidity = version.invalidity();
    if (progress == null || invalidity.isPresent()) {
      return "not compared: " + invalidity.orElse("it has never been refreshed");
    }
    ViewDefinition definition = version.view().definition();
    runner.context().duck().enter(definition.schema(), definition.timeZone());
    return version
        .view()
        .plan()
        .map(plan -> compareStates(plan, progress))
        .orElseGet(this::compareCount);
  }

  private String compareStates(ViewPlan plan, ViewProgress progress) {
    Map<TableName, String> then = new HashMap<>();
    for (Relation base : version.bases()) {
      Optional<String> rows =
          base.rowsAt(requireNonNull(progress.baseVersions().get(base.table().id())));
      if (rows.isEmpty()) {
        return "not compared: the history of " + base.table().name() + " is gone";
      }
      then.put(base.table().name(), rows.get());
    }
    if (!version.isInHistory(progress)) {
      return "not compared: a table was set back to before its last refresh";
    }
    StateLayout layout = plan.layout();
    if (!progress.missedRanges().isEmpty()) {
      return "not compared: it is known to have missed changes";
    }
    long wrong =
        count(
            String.format(
                Locale.ROOT,
                "FROM (SELECT %1$s, 1 AS %2$s FROM (%3$s) UNION ALL SELECT *, -1 FROM (%4$s)) SELECT 1 GROUP BY %5$s HAVING count(*) <> 2 OR sum(%2$s) <> 0 OR %6$s",
                StateLayout.list(layout.columns()),
                SIDE,
                version.stored().rows(),
                new StateQueries(plan)
                    .ofRows(name -> requireNonNull(then.get(name)), List.of())
                    .sql(),
                StateLayout.list(layout.keyColumns()),
                layout.states().stream()
                    .map(layout::column)
                    .map(ViewCheck::differs)
                    .collect(joining(" OR "))));
    if (wrong > 0) {
      throw new TarnException(
          ErrorCode.DATA_DAMAGED, "%,d of its groups differ from its tables", wrong);
    }
    return "equal to its tables as of its last refresh";
  }

  private static String differs(Column column) {
    String template =
        "count(%1$s) = 1 OR min(%1$s) IS DISTINCT FROM max(%1$s)"
            // Floating-point sums depend on the order of their terms.
            + (column.type().kind() == Kind.DOUBLE
                ? " AND NOT max(%1$s) - min(%1$s) <= 1e-6 * greatest(1, least(abs(min(%1$s)), abs(max(%1$s))))"
                : "");
    return String.format(Locale.ROOT, template, Names.quote(column.name()));
  }

  /** A query with no incremental plan, such as one with a LIMIT, may rightly give other rows. */
  private String compareCount() {
    if (version.backlog().filter(backlog -> backlog.changeCount() == 0).isEmpty()) {
      return "not compared: it is stale, and keeps only finished rows";
    }
    long expected = count(runner.prepareDefinition(snapshot, version.view().definition()));
    if (expected != version.rowCount()) {
      throw new TarnException(
          ErrorCode.DATA_DAMAGED,
          "it has %,d rows, but its query gives %,d",
          version.rowCount(),
          expected);
    }
    return "as many rows as its query gives";
  }

  private long count(String query) {
    return (Long)
        requireNonNull(
            runner.context().duck().connection().value("SELECT count(*) FROM (" + query + "\n)"));
  }
}
