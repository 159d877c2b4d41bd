package dev.tarn.engine.query;

import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.syntax.QueryTree;
import dev.tarn.duckdb.syntax.SqlParser;
import dev.tarn.engine.materialized.View;
import dev.tarn.engine.query.Binding.Derived;
import dev.tarn.engine.query.Binding.Scanned;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.routing.Patches;
import dev.tarn.engine.routing.Route;
import dev.tarn.engine.routing.Router;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The names of a routed query: its views' states, and its plain views with their own queries
 * routed. The binder keeps the plain views as they were, in case the query must run unrouted after
 * all.
 */
final class RoutedNames {
  private final Binder binder;
  private final Router router;
  private final Snapshot snapshot;
  private final Patches patches;
  private final Map<TableName, Binding> plainViews = new HashMap<>();

  RoutedNames(Binder binder, Router router, Snapshot snapshot, Patches patches) {
    this.binder = binder;
    this.router = router;
    this.snapshot = snapshot;
    this.patches = patches;
  }

  /** Returns the names that the query reads. */
  Set<TableName> bind(QueryTree routed, String schema, SqlParser parser) {
    router.routes().forEach(route -> binder.add(states(route)));
    Set<TableName> names = binder.bind(routed, schema).names();
    for (TableName name : names) {
      if (binder.binding(name) instanceof Derived view
          && snapshot.table(name).isEmpty()
          && !plainViews.containsKey(name)) {
        QueryTree body = router.routePart(parser.tree(view.sql()));
        Set<TableName> reads = bind(body, schema, parser);
        plainViews.put(name, new Derived(name, view.columnNames(), body.sql(), reads));
      }
    }
    return names;
  }

  List<Binding> closure(Set<TableName> names) {
    return binder.closure(names, plainViews);
  }

  private Scanned states(Route route) {
    View view = route.view().view();
    TableVersion version = snapshot.version(view.table());
    List<Column> columns = version.definition().schema().columns();
    // A patch has no range label, which comes last.
    int count = view.plan().map(plan -> plan.layout().columns().size()).orElse(columns.size());
    List<Column> read = columns.subList(0, count);
    return new Scanned(
        route.states(), view.name(), version, read, rows -> patches.corrected(route, read, rows));
  }
}
