package dev.tarn.engine.view;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.DataType;
import dev.tarn.duckdb.DuckErrors;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.materialized.View;
import dev.tarn.engine.materialized.ViewCatalog;
import dev.tarn.engine.materialized.ViewDefinition;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.rollup.Sequence;
import dev.tarn.engine.rollup.StateLayout;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What statements can do with analytical views, for one session. */
public final class AnalyticalViews {
  private final Store store;
  private final QueryRunner runner;
  private final ViewCatalog catalog;

  /**
   * A sequence range, such as {@code 50-59}, and how many rows it stores. NULL values have no
   * label.
   */
  public record Range(@Nullable String label, long rowCount) {}

  public AnalyticalViews(Store store, QueryRunner runner) {
    this.store = store;
    this.runner = runner;
    this.catalog = runner.context().catalog();
  }

  public static boolean isView(Table table) {
    return ViewDefinition.isView(table);
  }

  public void create(ViewSpec spec) {
    try (Snapshot snapshot = runner.snapshot()) {
      store.create(spec.name(), new ViewCreation(spec, runner, snapshot).table());
    }
  }

  public RefreshResult refresh(TableName name, RefreshRequest request) {
    View view = view(name);
    if (request.isBounded() && !request.full() && view.definition().sequenceColumn() == null) {
      throw new TarnException(
          ErrorCode.INVALID_VIEW, "View %s has no SEQUENCE COLUMN, so leave out FROM and TO", name);
    }
    try (TableWriter writer = view.table().writer();
        Snapshot snapshot = runner.snapshot()) {
      return new Refresh(runner, snapshot, view, writer).run(request);
    } catch (TarnException e) {
      throw DuckErrors.isAboutValues(e) && !e.getMessage().contains("was not refreshed")
          ? new TarnException(
              e.code(),
              e,
              "View %s was not refreshed: %s",
              name,
              DuckErrors.withoutExcerpt(e).getMessage())
          : e;
    }
  }

  public void drop(TableName name) {
    Table table = view(name).table();
    List<ViewDefinition.Base> bases = view(name).definition().bases();
    try (DropNotice notice = new DropNotice(store, table)) {
      store.drop(name);
    }
    bases.forEach(
        base -> store.table(base.tableName()).ifPresent(kept -> kept.pin(table.id(), Set.of())));
  }

  /** Every view, each after the views that it reads. */
  public List<TableName> names() {
    Set<TableName> ordered = new LinkedHashSet<>();
    List<View> views = catalog.all();
    views.forEach(view -> addAfterBases(view, views, ordered));
    return List.copyOf(ordered);
  }

  private static void addAfterBases(View view, List<View> views, Set<TableName> ordered) {
    for (View other : views) {
      if (view.definition().bases().stream()
          .anyMatch(base -> base.id().equals(other.table().id()))) {
        addAfterBases(other, views, ordered);
      }
    }
    ordered.add(view.name());
  }

  /** The analytical views that name a table or view, themselves or through plain views. */
  public List<TableName> dependents(TableName name) {
    return catalog.all().stream()
        .filter(view -> view.definition().reads(name))
        .map(View::name)
        .toList();
  }

  public ViewStatus status(TableName name) {
    try (Snapshot snapshot = runner.snapshot()) {
      return ViewStatus.of(catalog.open(snapshot, view(name)));
    }
  }

  /** The query's columns, then the range's label if there is a sequence column. */
  public List<ResultColumn> columns(TableName name) {
    ViewDefinition definition = view(name).definition();
    return Stream.concat(
            definition.columns().stream(),
            sequence(name).stream()
                .map(sequence -> ResultColumn.of(sequence.labelColumn(), DataType.STRING)))
        .toList();
  }

  public List<Range> ranges(TableName name) {
    Sequence sequence = sequence(name).orElse(null);
    if (sequence == null) {
      return List.of();
    }
    List<Range> ranges = new ArrayList<>();
    try (Snapshot snapshot = runner.snapshot()) {
      String sql =
          String.format(
              Locale.ROOT,
              "SELECT %1$s, count(*) FROM (%2$s) GROUP BY %1$s, %3$s ORDER BY %3$s",
              Names.quote(sequence.labelColumn()),
              catalog.open(snapshot, view(name)).stored().rows(),
              StateLayout.RANGE);
      try (Rows rows = runner.context().duck().connection().query(sql)) {
        while (rows.next()) {
          ranges.add(new Range((String) rows.value(0), (Long) requireNonNull(rows.value(1))));
        }
      }
    }
    return ranges;
  }

  public String createStatement(TableName name) {
    return view(name).definition().statement();
  }

  private Optional<Sequence> sequence(TableName name) {
    View view = view(name);
    return view.definition().sequenceColumn() == null
        ? Optional.empty()
        : view.plan().map(plan -> plan.layout().sequence());
  }

  private View view(TableName name) {
    return store
        .table(name)
        .flatMap(catalog::of)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.VIEW_NOT_FOUND,
                    "There is no analytical view %s: SHOW ANALYTICAL VIEWS lists those that exist",
                    name));
  }
}
