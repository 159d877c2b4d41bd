package dev.tarn.engine.routing;

import dev.tarn.core.scan.Scan;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Aggregate;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.duckdb.syntax.QueryTree;
import dev.tarn.duckdb.syntax.QueryTree.Site;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.BlockReader;
import dev.tarn.engine.block.Join;
import dev.tarn.engine.block.Oracle;
import dev.tarn.engine.materialized.View;
import dev.tarn.engine.materialized.ViewCatalog;
import dev.tarn.engine.materialized.ViewDefinition;
import dev.tarn.engine.materialized.ViewVersion;
import dev.tarn.engine.relation.DuckSession;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.rollup.Rollup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Routes the SELECTs of one query to the cheapest views that answer them exactly. */
public final class Router {
  private final Context context;
  private final Snapshot snapshot;
  private final List<View> views;
  private final Options options;
  private final List<Route> routes = new ArrayList<>();
  private final Map<TableName, String> refusals = new TreeMap<>();
  private final Map<View, Block> lackingColumns = new HashMap<>();
  private final Map<TableName, ViewVersion> opened = new HashMap<>();

  /** The parts of a session that routing works with. */
  public record Context(DuckSession duck, Oracle oracle, ViewCatalog catalog) {}

  /**
   * What the session asks for.
   *
   * @param internalSchema where the names of views' states go
   */
  public record Options(
      String schema, String timeZone, Duration stalenessPeriod, String internalSchema) {}

  private record Candidate(Freshness freshness, Rollup rollup) {}

  /** The planner must already show the query's names. */
  public Router(Context context, Snapshot snapshot, List<View> views, Options options) {
    this.context = context;
    this.snapshot = snapshot;
    this.views = views;
    this.options = options;
  }

  /** The query with views in place of all that they answer. */
  public QueryTree route(QueryTree query, List<ResultColumn> columns) {
    Optional<String> whole = storedResult(query, columns);
    if (whole.isPresent()) {
      return context.duck.parser().tree(whole.get());
    }
    return query.replaceSelects(site -> route(site, site.isWholeQuery() ? columns : null));
  }

  /** The same for the query of a plain view that it reads. */
  public QueryTree routePart(QueryTree part) {
    return part.replaceSelects(site -> route(site, null));
  }

  public List<Route> routes() {
    return routes;
  }

  /** Why each view that was not used was passed over. It can cost more than the routing did. */
  public Map<TableName, String> refusals() {
    lackingColumns.forEach((view, block) -> refusals.put(view.name(), mismatch(block, view)));
    routes.forEach(route -> refusals.remove(route.view().view().name()));
    return refusals;
  }

  private String mismatch(Block block, View view) {
    try {
      new ViewMatcher(context.oracle).match(block, view.plan().orElseThrow());
      return "the query names a column that it does not read";
    } catch (NotUnderstood refusal) {
      return refusal.reason();
    }
  }

  /** A view that stores its finished result answers just its own query. */
  private Optional<String> storedResult(QueryTree query, List<ResultColumn> columns) {
    String text = null;
    for (View view : views) {
      ViewDefinition definition = view.definition();
      if (definition.layout() != null) {
        continue;
      }
      try {
        if (!definition.columns().equals(columns) || !definition.schema().equals(options.schema)) {
          throw answersOnlyItself(definition);
        }
        text = text == null ? query.sql() : text;
        if (!context.duck.parser().tree(definition.query()).sql().equals(text)) {
          throw answersOnlyItself(definition);
        }
        Freshness freshness = freshness(view);
        if (!freshness.view().basesHaveTheirColumns()) {
          throw new NotUnderstood(
              "its tables have other columns now, so its query may mean something else");
        }
        check(view.read(noStates(freshness)), columns);
        return Optional.of(view.read(use(freshness, false)));
      } catch (NotUnderstood refusal) {
        refusals.put(view.name(), refusal.reason());
      }
    }
    return Optional.empty();
  }

  private static NotUnderstood answersOnlyItself(ViewDefinition definition) {
    return new NotUnderstood("it answers only its own query: " + definition.fullRefreshReason());
  }

  /** The columns are given just for the outermost SELECT. */
  private Optional<String> route(Site site, @Nullable List<ResultColumn> queryColumns) {
    List<View> planned = views.stream().filter(view -> view.definition().layout() != null).toList();
    if (planned.isEmpty()) {
      return Optional.empty();
    }
    try {
      Block block =
          BlockReader.read(
              site.select(),
              options.schema,
              context.catalog.names(snapshot),
              context.duck.parser(),
              context.oracle);
      // Which rows a LIMIT or an outer query takes first must not depend on a view.
      if (!block.aggregates()
          && (queryColumns == null || block.limit() != null || block.offset() != null)) {
        throw new NotUnderstood("it takes single rows, in their stored order");
      }
      List<Candidate> candidates =
          candidates(block.mapResult(expr -> countRows(expr, block)), planned);
      if (candidates.isEmpty()) {
        return Optional.empty();
      }
      return choose(
          candidates,
          queryColumns != null ? queryColumns : context.oracle.describe(site.standaloneSql()));
    } catch (NotUnderstood refusal) {
      planned.forEach(
          view ->
              refusals.putIfAbsent(view.name(), "the query cannot be routed: " + refusal.reason()));
      return Optional.empty();
    }
  }

  /** Counting a column that is never NULL counts the rows, which every view does. */
  private Expr countRows(Expr node, Block block) {
    if (node instanceof Aggregate call
        && call.argument() instanceof Field field
        && call.equals(new Aggregate("count", false, field, null))) {
      Join.Input input = block.join().inputs().get(field.source());
      Table table = snapshot.table(input.name()).orElseThrow();
      if (!input.isOuter()
          && snapshot
              .version(table)
              .definition()
              .schema()
              .find(field.name())
              .filter(column -> !column.nullable())
              .isPresent()) {
        return new Aggregate("count", false, Literal.ONE, null);
      }
    }
    return node;
  }

  private List<Candidate> candidates(Block block, List<View> planned) {
    ViewMatcher matcher = new ViewMatcher(context.oracle);
    List<Candidate> candidates = new ArrayList<>();
    NeededColumns needed = new NeededColumns(block);
    for (View view : planned) {
      try {
        if (!needed.areReadBy(view.definition())) {
          lackingColumns.put(view, block);
        } else if (block.join().inputs().stream()
            .anyMatch(input -> view.definition().reads(input.name()))) {
          Rollup rollup = matcher.match(block, view.plan().orElseThrow());
          candidates.add(new Candidate(freshness(view), rollup));
        }
      } catch (NotUnderstood refusal) {
        refusals.put(view.name(), refusal.reason());
      }
    }
    candidates.sort(Comparator.comparingLong(candidate -> cost(block, candidate.freshness)));
    return candidates;
  }

  // The tables that the view does not cover must still be read.
  private long cost(Block block, Freshness freshness) {
    return freshness.cost()
        + block.join().inputs().stream()
            .filter(input -> !freshness.view().view().definition().reads(input.name()))
            .mapToLong(
                input -> snapshot.version(snapshot.table(input.name()).orElseThrow()).rowCount())
            .sum();
  }

  private Optional<String> choose(List<Candidate> cheapestFirst, List<ResultColumn> columns) {
    Candidate chosen = null;
    for (Candidate candidate : cheapestFirst) {
      TableName name = candidate.freshness.view().view().name();
      try {
        if (chosen != null) {
          throw new NotUnderstood(
              chosen.freshness.view().view().name() + " is cheaper, or no dearer");
        }
        check(candidate.rollup.sql(noStates(candidate.freshness), columns), columns);
        chosen = candidate;
      } catch (NotUnderstood refusal) {
        refusals.put(name, refusal.reason());
      }
    }
    return Optional.ofNullable(chosen)
        .map(
            best -> best.rollup.sql(use(best.freshness, best.rollup.readsFragileState()), columns));
  }

  private void check(String rewritten, List<ResultColumn> columns) {
    if (!context.oracle.describe(rewritten).equals(columns)) {
      throw new NotUnderstood("its rewrite would change the result's names or types");
    }
  }

  private String noStates(Freshness freshness) {
    List<Column> columns =
        snapshot.version(freshness.view().table()).definition().schema().columns();
    return "(" + snapshot.select(Scan.EMPTY, columns) + ")";
  }

  private Freshness freshness(View view) {
    ViewVersion version =
        opened.computeIfAbsent(view.name(), name -> context.catalog.open(snapshot, view));
    return Freshness.of(version, options.timeZone, options.stalenessPeriod);
  }

  private String use(Freshness freshness, boolean needsRecovery) {
    TableName states =
        new TableName(options.internalSchema, freshness.view().table().id() + "_" + routes.size());
    routes.add(
        new Route(
            freshness.view(), states, freshness.correction(), needsRecovery, freshness.detail()));
    return states.quoted();
  }
}
