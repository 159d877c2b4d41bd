package dev.tarn.engine.advice;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.TarnException;
import dev.tarn.duckdb.DuckErrors;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.engine.block.Join;
import dev.tarn.engine.relation.Relation;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.routing.Router;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Estimates how many rows views would store, from the tables themselves. */
final class SketchSizes {
  private final Router.Context context;
  private final Snapshot snapshot;
  private final Map<Sketch, Long> known = new HashMap<>();

  SketchSizes(Router.Context context, Snapshot snapshot) {
    this.context = context;
    this.snapshot = snapshot;
  }

  long rows(Sketch sketch) {
    measure(List.of(sketch));
    return requireNonNull(known.get(sketch));
  }

  /** The rows of the largest table that a view would spare its queries. */
  long baseRows(Sketch sketch) {
    return sketch.join().inputs().stream()
        .mapToLong(input -> relation(input).rowCount())
        .max()
        .orElse(0);
  }

  /** Sizes sketches of one join in a single scan. */
  void measure(List<Sketch> sketches) {
    List<Sketch> unknown =
        sketches.stream().filter(sketch -> !known.containsKey(sketch)).distinct().toList();
    if (unknown.isEmpty()) {
      return;
    }
    Join join = unknown.get(0).join();
    String sql =
        unknown.stream().map(SketchSizes::estimate).collect(joining(", ", "SELECT [", "]"))
            + join.sql(input -> relation(join.inputs().get(input)).rows(), List.of());
    List<?> counts;
    try {
      counts = (List<?>) requireNonNull(context.duck().connection().value(sql));
    } catch (TarnException e) {
      if (!DuckErrors.isAboutValues(e)) {
        throw e;
      }
      if (unknown.size() > 1) {
        unknown.forEach(this::rows);
        return;
      }
      // An expression fails on rows that its query filters out, so such a view could not be
      // refreshed.
      counts = List.of(Long.MAX_VALUE / 4);
    }
    for (int i = 0; i < unknown.size(); i++) {
      known.put(unknown.get(i), Math.max(1, (Long) counts.get(i)));
    }
  }

  // A filter with a subquery never stays in a view, so leaving it out only overestimates.
  private static String estimate(Sketch sketch) {
    String keys = sketch.storedKeys().stream().map(key -> ", " + key.sql()).collect(joining());
    List<Expr> filters =
        sketch.filters().stream().filter(filter -> !filter.contains(Expr.Subquery.class)).toList();
    // The aggregates' arguments are computed just to see that they can be.
    String arguments =
        sketch.aggregates().stream()
            .flatMap(call -> call.children().stream())
            .map(value -> ", " + value.sql())
            .collect(joining());
    return String.format(
        Locale.ROOT,
        "approx_count_distinct(CASE WHEN %1$s THEN hash(0%2$s) END) + least(0, count(CASE WHEN %1$s THEN hash(0%3$s) END))",
        Join.allOf(filters),
        keys,
        arguments);
  }

  private Relation relation(Join.Input input) {
    return context.catalog().relation(snapshot, snapshot.table(input.name()).orElseThrow());
  }
}
