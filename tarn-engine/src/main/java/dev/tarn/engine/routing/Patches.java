package dev.tarn.engine.routing;

import dev.tarn.core.table.Column;
import dev.tarn.duckdb.Namespace;
import dev.tarn.engine.materialized.Backlog;
import dev.tarn.engine.materialized.Patch;
import dev.tarn.engine.materialized.ViewPlan;
import dev.tarn.engine.materialized.ViewVersion;
import dev.tarn.engine.relation.DuckSession;
import dev.tarn.engine.relation.Relation;
import dev.tarn.engine.rollup.StateLayout;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Gives routed queries their views' states. Sessions share each correction of a stale view, and a
 * copy in memory of a small view that is read again, so that a dashboard pays for them once.
 */
public final class Patches {
  private static final long COPIED_ROWS = 100_000;

  private final DuckSession duck;

  /** A view's states or their patch, with or without those that a removal left unknown. */
  private record Subject(String kind, String viewId, boolean corrected, boolean recovered) {
    static Subject of(String kind, Route route) {
      boolean corrected = route.correction() != null;
      return new Subject(
          kind, route.view().table().id(), corrected, corrected && route.needsRecovery());
    }
  }

  public Patches(DuckSession duck) {
    this.duck = duck;
  }

  /** The route's states with its correction, given a query for the stored ones that it needs. */
  public String corrected(Route route, List<Column> columns, String stored) {
    Namespace runner = duck.runner();
    Subject subject = Subject.of("states", route);
    List<String> versions = versions(route);
    if (route.view().rowCount() > COPIED_ROWS || !runner.isRepeated(subject, versions)) {
      return patched(route, stored);
    }
    return "FROM "
        + runner.share(
            subject,
            versions,
            table -> {
              String rows = route.view().stored().rows();
              create(
                  table,
                  patched(route, "SELECT " + StateLayout.list(columns) + " FROM (" + rows + ")"));
            });
  }

  private String patched(Route route, String stored) {
    Backlog backlog = route.correction();
    if (backlog == null) {
      return stored;
    }
    ViewPlan plan = route.view().view().plan().orElseThrow();
    Consumer<String> fill =
        table -> {
          try (Patch patch =
              new Patch(duck.connection(), plan, route.view().stored().rows(), backlog)) {
            if (route.needsRecovery()) {
              patch.recover(backlog);
            }
            create(table, patch.states());
          }
        };
    return String.format(
        Locale.ROOT,
        "SELECT s.* FROM (%1$s) AS s ANTI JOIN %2$s AS p ON %3$s UNION ALL FROM %2$s WHERE %4$s > 0",
        stored,
        duck.runner().share(Subject.of("patch", route), versions(route), fill),
        plan.layout().sameKey("s", "p"),
        StateLayout.COUNT);
  }

  private void create(String table, String query) {
    duck.connection().execute("CREATE OR REPLACE TABLE " + table + " AS " + query);
  }

  private static List<String> versions(Route route) {
    ViewVersion view = route.view();
    List<Relation> bases = route.correction() == null ? List.of() : view.bases();
    return Stream.concat(Stream.of(view), bases.stream())
        .map(
            relation ->
                relation.table().id()
                    + "@"
                    + relation.mark(relation.version())
                    + "@"
                    + relation.version())
        .toList();
  }
}
