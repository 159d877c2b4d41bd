package dev.tarn.engine.query;

import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.routing.Route;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rows, with the snapshot that they are read from. */
record OpenResult(Rows rows, List<Route> routes, Snapshot snapshot) implements QueryResult {
  @Override
  public Map<String, String> views() {
    Map<String, String> views = new LinkedHashMap<>();
    routes.forEach(
        route -> views.put(route.view().table().id(), route.view().view().name().toString()));
    return views;
  }

  @Override
  public List<ResultColumn> columns() {
    return rows.columns();
  }

  @Override
  public boolean next() {
    return rows.next();
  }

  @Override
  public @Nullable Object value(int column) {
    return rows.value(column);
  }

  @Override
  public void close() {
    try (snapshot) {
      rows.close();
    }
  }
}
