package dev.tarn.engine.advice;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.QueryLog.Entry;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.Ddl;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.syntax.Expr.Subquery;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.duckdb.syntax.QueryTree;
import dev.tarn.duckdb.syntax.SqlParser;
import dev.tarn.engine.advice.Workload.Demand;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.BlockCatalog;
import dev.tarn.engine.block.BlockReader;
import dev.tarn.engine.materialized.View;
import dev.tarn.engine.materialized.ViewPlan;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.routing.Router;
import dev.tarn.engine.routing.ViewMatcher;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Proposes analytical views for the queries in the history, and names those that nothing uses. */
public final class Advisor {
  private final Store store;
  private final QueryRunner runner;
  private final Router.Context context;
  private final ViewMatcher matcher;

  public Advisor(Store store, QueryRunner runner) {
    this.store = store;
    this.runner = runner;
    this.context = runner.context();
    this.matcher = new ViewMatcher(context.oracle());
  }

  /**
   * Views to create, the greatest saving first, then views to drop. New views quote their queries,
   * so they come from the {@code visible} ones alone; any query keeps an existing view.
   */
  public List<Recommendation> recommend(List<Entry> history, Predicate<Entry> visible) {
    try (Snapshot snapshot = runner.snapshot()) {
      Workload workload = Workload.of(history, runner, snapshot);
      Workload quotable =
          history.stream().allMatch(visible)
              ? workload
              : Workload.of(history.stream().filter(visible).toList(), runner, snapshot);
      Map<View, ViewPlan> existing = new HashMap<>();
      for (View view : context.catalog().all()) {
        if (context.catalog().open(snapshot, view).invalidity().isEmpty()) {
          view.plan().ifPresent(plan -> existing.put(view, plan));
        }
      }
      List<Demand> unserved =
          quotable.demands().stream()
              .filter(demand -> existing.values().stream().noneMatch(plan -> serves(plan, demand)))
              .toList();
      // A view that would answer the history has a use, even before its first hit.
      Predicate<View> wanted =
          view ->
              workload.read().contains(view.name())
                  || (existing.containsKey(view)
                      && workload.demands().stream()
                          .anyMatch(demand -> serves(requireNonNull(existing.get(view)), demand)));
      return Stream.concat(toCreate(unserved, snapshot).stream(), toDrop(wanted)).toList();
    }
  }

  private List<Recommendation> toCreate(List<Demand> demands, Snapshot snapshot) {
    SqlParser parser = context.duck().parser();
    SketchSizes sizes = new SketchSizes(context, snapshot);
    UnaryOperator<String> identifier = parser.identifiers();
    SketchChooser chooser =
        new SketchChooser(
            sizes,
            context.oracle(),
            expr -> parser.tree("SELECT " + expr.sql()).volatilePart().isPresent(),
            sketch -> plan(new SketchPrinter(sketch, identifier).query(), snapshot).isPresent());
    for (Demand demand : demands) {
      if (Stream.concat(demand.block().groups().stream(), demand.block().aggregateCalls().stream())
          .noneMatch(expr -> expr.contains(Subquery.class))) {
        chooser.add(demand.block());
      }
    }

    Set<String> names =
        Stream.concat(
                store.tables().stream().map(Table::name),
                store.plainViews().stream().map(PlainView::name))
            .map(TableName::name)
            .collect(Collectors.toCollection(HashSet::new));

    List<Demand> open = new ArrayList<>(demands);
    List<Recommendation> advice = new ArrayList<>();
    // The smallest view claims a query first, as it would in routing.
    for (Sketch sketch :
        chooser.chosen().stream().sorted(Comparator.comparingLong(sizes::rows)).toList()) {
      SketchPrinter printer = new SketchPrinter(sketch, identifier);
      List<Demand> served =
          plan(printer.query(), snapshot)
              .map(plan -> open.stream().filter(demand -> serves(plan, demand)).toList())
              .orElse(List.of());
      if (!served.isEmpty()) {
        open.removeAll(served);
        TableName name =
            new TableName(sketch.join().inputs().get(0).name().schema(), printer.viewName(names));
        advice.add(
            creation(name, printer.query(), served, sizes.rows(sketch), sizes.baseRows(sketch)));
      }
    }
    advice.sort(Comparator.comparingDouble(row -> -requireNonNull(row.estimatedSavingMillis())));
    return advice;
  }

  /**
   * Plans the very text that is proposed, so that the queries listed are those that routing will
   * serve.
   */
  private Optional<ViewPlan> plan(String query, Snapshot snapshot) {
    SqlParser parser = context.duck().parser();
    QueryTree tree = parser.tree(query);
    try {
      List<ResultColumn> outputs =
          runner.describe(snapshot, query, TableName.DEFAULT_SCHEMA).columns();
      BlockCatalog names = context.catalog().names(snapshot);
      Block block =
          BlockReader.read(
              tree.select(), TableName.DEFAULT_SCHEMA, names, parser, context.oracle());
      return tree.volatilePart().isPresent()
          ? Optional.empty()
          : Optional.of(ViewPlan.of(block, outputs, null, 1, names, context.oracle()));
    } catch (NotUnderstood e) {
      return Optional.empty();
    }
  }

  private boolean serves(ViewPlan view, Demand demand) {
    try {
      matcher.match(demand.block(), view);
      return true;
    } catch (NotUnderstood e) {
      return false;
    }
  }

  private static Recommendation creation(
      TableName name, String query, List<Demand> served, long rows, long baseRows) {
    Collection<Demand> queries =
        served.stream()
            .collect(
                Collectors.toMap(
                    Demand::sql, demand -> demand, (first, second) -> first, LinkedHashMap::new))
            .values();
    double share = (double) rows / baseRows;
    return new Recommendation(
        "create",
        name.toString(),
        "CREATE ANALYTICAL VIEW " + Ddl.name(name) + " AS " + query,
        queries.stream().map(Demand::sql).toList(),
        queries.stream().mapToLong(Demand::runs).sum(),
        rows,
        (double) Math.round(queries.stream().mapToDouble(Demand::millis).sum() * (1 - share)),
        String.format(
            Locale.ROOT, "its queries would read about %,d rows instead of %,d", rows, baseRows));
  }

  private Stream<Recommendation> toDrop(Predicate<View> wanted) {
    Map<String, Long> hits = store.queries().viewHits();
    List<View> views = context.catalog().all();
    return views.stream()
        .filter(view -> hits.getOrDefault(view.table().id(), 0L) == 0 && !wanted.test(view))
        .filter(view -> views.stream().noneMatch(other -> other.definition().reads(view.name())))
        .map(
            view ->
                new Recommendation(
                    "drop",
                    view.name().toString(),
                    "DROP ANALYTICAL VIEW " + Ddl.name(view.name()),
                    List.of(),
                    0,
                    null,
                    null,
                    "unused: it has answered no query, and no recent query or other view reads it"));
  }
}
