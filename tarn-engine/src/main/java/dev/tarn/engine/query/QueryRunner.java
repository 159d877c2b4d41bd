package dev.tarn.engine.query;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.ColumnBatches;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.duckdb.DuckErrors;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.duckdb.syntax.PlanText;
import dev.tarn.engine.block.Oracle;
import dev.tarn.engine.materialized.View;
import dev.tarn.engine.materialized.ViewCatalog;
import dev.tarn.engine.materialized.ViewDefinition;
import dev.tarn.engine.materialized.ViewDefinition.Base;
import dev.tarn.engine.query.Preparation.Prepared;
import dev.tarn.engine.relation.Admission;
import dev.tarn.engine.relation.DuckSession;
import dev.tarn.engine.relation.SessionSettings;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.relation.SystemTables;
import dev.tarn.engine.routing.Patches;
import dev.tarn.engine.routing.Router;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one session's queries. Close a result before the next call. Only {@link #cancel} may be
 * called from another thread.
 */
public final class QueryRunner implements AutoCloseable {
  private final Store store;
  private final SessionSettings settings;
  private final SystemTables systemTables;
  private final DuckSession duck;
  private final Router.Context context;
  private final Patches patches;
  private final Admission admission;

  public QueryRunner(
      Store store,
      DuckDb duckDb,
      Admission admission,
      SessionSettings settings,
      SystemTables systemTables) {
    this.admission = admission;
    this.store = store;
    this.settings = settings;
    this.systemTables = systemTables;
    this.duck = new DuckSession(duckDb);
    Oracle oracle = new Oracle(duck);
    this.context = new Router.Context(duck, oracle, new ViewCatalog(store, duck, oracle));
    this.patches = new Patches(duck);
  }

  public QueryResult run(String sql) {
    duck.enter(settings.schema(), settings.timeZone());
    DuckConnection connection = duck.connection();
    try (Admission.Turn turn = admission.enter()) {
      return start(
          new Snapshot(store, connection, turn.cohort()),
          sql,
          settings.stalenessPeriod(),
          (prepared, snapshot) ->
              new OpenResult(connection.query(prepared.sql()), prepared.routes(), snapshot));
    }
  }

  /** Rows to be stored: they have exactly these columns' types, and are never a stale view's. */
  public ColumnBatches batches(String sql, List<Column> columns) {
    return start(
        snapshot(),
        sql,
        Duration.ZERO,
        (prepared, snapshot) ->
            new OpenBatches(duck.connection().batches(prepared.sql(), columns), snapshot));
  }

  public List<PlanStep> explain(String sql) {
    return start(
        snapshot(),
        sql,
        settings.stalenessPeriod(),
        (prepared, snapshot) -> {
          PlanStep plan = new PlanStep("plan", "", PlanText.of(duck.connection(), prepared.sql()));
          snapshot.close();
          return Stream.concat(prepared.steps().get().stream(), Stream.of(plan)).toList();
        });
  }

  public List<ResultColumn> describe(String sql) {
    try (Snapshot snapshot = snapshot()) {
      return describe(snapshot, sql, settings.schema()).columns();
    }
  }

  /** The types of a query's parameters, which are numbered from 1 without gaps. Null if unknown. */
  public List<@Nullable String> parameterTypes(String sql) {
    try (Snapshot snapshot = snapshot()) {
      return prepare(snapshot, sql, settings.schema(), table -> column -> true).parameterTypes();
    }
  }

  /** The tables and views that a query reads, itself or through plain views. */
  public Set<TableName> references(String sql) {
    try (Snapshot snapshot = snapshot()) {
      Reads reads = prepare(snapshot, sql, settings.schema(), table -> column -> true).reads();
      return Stream.concat(
              reads.tables().stream().map(Table::name),
              reads.plainViews().stream().map(PlainView::name))
          .collect(Collectors.toCollection(TreeSet::new));
    }
  }

  /** A query's result columns and what it reads. */
  public record Description(List<ResultColumn> columns, Reads reads) {}

  /** Describes a query, and leaves the planner showing its names. */
  public Description describe(Snapshot snapshot, String sql, String schema) {
    duck.enter(schema, duck.timeZone());
    try {
      Preparation query = prepare(snapshot, sql, schema, table -> column -> true);
      return new Description(query.describe(), query.reads());
    } catch (TarnException e) {
      throw Preparation.reworded(e);
    }
  }

  /**
   * Makes the runner ready for a view's own query, on the columns that its bases had, and returns
   * its SQL.
   */
  public String prepareDefinition(Snapshot snapshot, ViewDefinition view) {
    Function<Table, Predicate<Column>> asCreated =
        table ->
            column ->
                view.base(table.name()).map(Base::columns).orElse(List.of()).stream()
                    .anyMatch(then -> then.isStill(column));
    return prepare(snapshot, view.query(), view.schema(), asCreated).unrouted(List.of()).sql();
  }

  /** Starts a statement's view of the tables, in the session's schema and time zone. */
  public Snapshot snapshot() {
    duck.enter(settings.schema(), settings.timeZone());
    return new Snapshot(store, duck.connection());
  }

  public Router.Context context() {
    return context;
  }

  public SessionSettings settings() {
    return settings;
  }

  /** Stops the running query, and fails later ones until {@link #resume}. */
  public void cancel() {
    duck.cancel();
  }

  public void resume() {
    duck.resume();
  }

  @Override
  public void close() {
    duck.close();
  }

  /** {@code open} takes over the snapshot when it returns. */
  private <T> T start(
      Snapshot snapshot,
      String sql,
      Duration stalenessPeriod,
      BiFunction<Prepared, Snapshot, T> open) {
    try {
      Preparation query = prepare(snapshot, sql, settings.schema(), table -> column -> true);
      List<View> views = query.candidateViews();
      String reason = "view_routing is off";
      if (settings.viewRouting() && !views.isEmpty()) {
        Router.Options options =
            new Router.Options(
                settings.schema(), settings.timeZone(), stalenessPeriod, Binder.INTERNAL_SCHEMA);
        Prepared prepared = null;
        try {
          prepared = query.routed(views, options, patches);
          return open.apply(prepared, snapshot);
        } catch (NotUnderstood e) {
          reason = e.reason();
        } catch (TarnException e) {
          // A view also computes on rows that the query filters out or that are gone again.
          if (!DuckErrors.isAboutValues(e) || (prepared != null && prepared.routes().isEmpty())) {
            throw e;
          }
          reason = "answering from it failed: " + DuckErrors.withoutExcerpt(e).getMessage();
        }
      }
      return open.apply(query.unrouted(skipped(views, reason)), snapshot);
    } catch (RuntimeException e) {
      snapshot.close();
      throw e instanceof TarnException failure ? Preparation.reworded(failure) : e;
    } catch (StackOverflowError | OutOfMemoryError e) {
      snapshot.close();
      throw e;
    }
  }

  private static List<PlanStep> skipped(List<View> views, String reason) {
    return views.stream()
        .map(view -> new PlanStep("skipped", view.name().toString(), reason))
        .toList();
  }

  private Preparation prepare(
      Snapshot snapshot,
      String sql,
      String schema,
      Function<Table, Predicate<Column>> visibleColumns) {
    History history =
        new History(
            snapshot,
            expression -> {
              String query =
                  prepare(snapshot, "SELECT " + expression, schema, visibleColumns)
                      .unrouted(List.of())
                      .sql();
              return duck.connection().value(query);
            });
    Binder binder =
        new Binder(
            snapshot,
            duck.parser(),
            context.catalog(),
            systemTables,
            history,
            visibleColumns,
            settings.isSandboxed());
    return new Preparation(context, store, snapshot, binder, schema, sql);
  }
}
