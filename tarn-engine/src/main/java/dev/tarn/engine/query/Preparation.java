package dev.tarn.engine.query;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.duckdb.syntax.QueryTree;
import dev.tarn.engine.materialized.View;
import dev.tarn.engine.query.Binder.Bound;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.relation.SystemTables;
import dev.tarn.engine.routing.Patches;
import dev.tarn.engine.routing.Route;
import dev.tarn.engine.routing.Router;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes one query from its text to SQL that the runner can execute: bound, routed and pruned. */
final class Preparation {
  private static final Pattern MISSING_TABLE =
      Pattern.compile("Table with name \"?(.+?)\"? does not exist");

  // Table functions such as query_table and histogram take a table's name as an argument.
  private static final Pattern MAY_READ_TABLES =
      Pattern.compile("(?!range|generate_series|unnest|json_each|json_tree|changes|read_).*\\(\\)");

  private final Router.Context context;
  private final Store store;
  private final Snapshot snapshot;
  private final Binder binder;
  private final Installer installer;
  private final String schema;
  private final @Nullable QueryTree tree;
  private final String text;
  private final Set<TableName> names;
  private final boolean namesAreCertain;

  /** SQL that is ready to run, the views that answer it, and the steps that explain it. */
  record Prepared(String sql, List<Route> routes, Supplier<List<PlanStep>> steps) {}

  Preparation(
      Router.Context context,
      Store store,
      Snapshot snapshot,
      Binder binder,
      String schema,
      String sql) {
    this.context = context;
    this.store = store;
    this.snapshot = snapshot;
    this.binder = binder;

    this.schema = schema;

    QueryTree parsed = binder.parse(sql).orElse(null);
    Bound bound = parsed == null ? null : binder.bind(parsed, schema);
    this.tree = bound == null ? null : bound.tree();
    // The user's own text runs where it can, so that errors point into it.
    this.text = tree == null || tree.equals(parsed) ? sql : tree.sql();
    this.names = bound == null ? new LinkedHashSet<>() : bound.names();
    this.namesAreCertain =
        bound != null
            && binder.reads().others().stream().noneMatch(MAY_READ_TABLES.asMatchPredicate());
    if (!namesAreCertain) {
      bindEveryNameIn(Names.fold(sql));
    }
    this.installer =
        new Installer(context.duck(), snapshot, !namesAreCertain || binder.hasUnboundNames());
  }

  /** For a query that names tables where its tree does not show them. */
  private void bindEveryNameIn(String sql) {
    Stream<TableName> system =
        Pattern.compile("sys\\.(\\w+)")
            .matcher(sql)
            .results()
            .map(found -> new TableName(SystemTables.SCHEMA, found.group(1)));
    Stream.of(
            store.tables().stream().map(Table::name),
            store.plainViews().stream().map(PlainView::name),
            system)
        .flatMap(Function.identity())
        .filter(name -> sql.contains(name.name()) && binder.bind(name))
        .forEach(names::add);
  }

  Reads reads() {
    return binder.reads();
  }

  List<ResultColumn> describe() {
    if (tree == null) {
      // The data decides a PIVOT's columns.
      String sql = unrouted(List.of()).sql;
      return context.duck().connection().describe(sql);
    }
    return installer.describe(text, binder.closure(names, Map.of()));
  }

  List<@Nullable String> parameterTypes() {
    if (tree == null) {
      return List.of();
    }
    installer.describe("SELECT 1", binder.closure(names, Map.of()));
    // Printed anew, the text could have its parameters in another order, but has their numbers.
    return context.duck().planner().connection().parameterTypes(text);
  }

  /** The views that might answer some of the query. */
  List<View> candidateViews() {
    List<TableName> read = reads().tables().stream().map(Table::name).toList();
    return tree == null || read.isEmpty()
        ? List.of()
        : context.catalog().all().stream()
            .filter(view -> read.stream().anyMatch(view.definition()::reads))
            .toList();
  }

  Prepared unrouted(List<PlanStep> skipped) {
    return install(text, binder.closure(names, Map.of()), List.of(), () -> skipped);
  }

  Prepared routed(List<View> views, Router.Options options, Patches patches) {
    Router router = new Router(context, snapshot, views, options);
    RoutedNames routed = new RoutedNames(binder, router, snapshot, patches);
    List<ResultColumn> columns = describe();
    QueryTree rewritten = router.route(requireNonNull(tree), columns);
    Set<TableName> read = routed.bind(rewritten, schema, context.duck().parser());
    if (!namesAreCertain) {
      read.addAll(names);
    }
    String sql = rewritten.equals(tree) ? text : rewritten.sql();
    List<Binding> bindings = routed.closure(read);
    // Each SELECT was checked alone, but a set operation's ORDER BY can name what is inside one.
    if (!router.routes().isEmpty()
        && (tree.selects().size() > 1 || !reads().plainViews().isEmpty())) {
      checkUnchanged(sql, bindings, columns);
    }
    return install(sql, bindings, router.routes(), () -> steps(router));
  }

  private static List<PlanStep> steps(Router router) {
    Stream<PlanStep> used =
        router.routes().stream()
            .map(
                route ->
                    new PlanStep("view", route.view().view().name().toString(), route.detail()));
    Stream<PlanStep> skipped =
        router.refusals().entrySet().stream()
            .map(
                refusal ->
                    new PlanStep("skipped", refusal.getKey().toString(), refusal.getValue()));
    return Stream.concat(used, skipped).distinct().toList();
  }

  private void checkUnchanged(String sql, List<Binding> bindings, List<ResultColumn> columns) {
    try {
      if (installer.describe(sql, bindings).equals(columns)) {
        return;
      }
    } catch (TarnException invalid) {
      // The query was valid as it was written, and will run so.
    }
    throw new NotUnderstood(
        "the rest of the query depends on how the SELECT that it could answer is written");
  }

  private Prepared install(
      String sql, List<Binding> bindings, List<Route> routes, Supplier<List<PlanStep>> steps) {
    List<PlanStep> scans =
        installer.install(
            bindings,
            tree == null
                ? Map.of()
                : installer.needs(
                    sql, bindings, reads().trees().stream().anyMatch(QueryTree::hasCondition)));
    return new Prepared(
        sql, routes, () -> Stream.concat(steps.get().stream(), scans.stream()).toList());
  }

  /** DuckDB knows only the tables that the query names, so its hints at others would mislead. */
  static TarnException reworded(TarnException failure) {
    Matcher missing = MISSING_TABLE.matcher(failure.getMessage());
    if (failure.code() != ErrorCode.INVALID_QUERY || !missing.lookingAt()) {
      return failure;
    }
    int excerpt = failure.getMessage().indexOf("\n\nLINE ");
    return new TarnException(
        ErrorCode.TABLE_NOT_FOUND,
        failure,
        "There is no table or view %s: SHOW TABLES lists those that exist%s",
        missing.group(1),
        excerpt < 0 ? "" : failure.getMessage().substring(excerpt));
  }
}
