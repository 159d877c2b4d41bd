package dev.tarn.engine.ddl;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.statement.Layout;
import dev.tarn.engine.statement.ObjectKind;
import dev.tarn.engine.statement.Statement;
import dev.tarn.engine.view.AnalyticalViews;
import dev.tarn.engine.view.RefreshRequest;
import dev.tarn.engine.view.RefreshResult;
import dev.tarn.engine.view.ViewSpec;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Creates and refreshes analytical views. */
public final class ViewStatements {
  private final StatementContext context;
  private final AnalyticalViews views;

  public ViewStatements(StatementContext context) {
    this.context = context;
    this.views = context.views();
  }

  public Outcome create(Statement.CreateAnalyticalView create) {
    TableName name = context.resolve(create.name());
    if (!context.isFree(name, create.ifNotExists())) {
      return Outcome.DONE;
    }
    Layout layout = create.layout();

    views.create(
        new ViewSpec(
            name,
            layout.primaryKey(),
            layout.hashLevels(),
            rangeColumns(name, layout),
            create.sequenceColumn(),
            create.stepSize(),
            layout.storage(),
            layout.properties(),
            create.query()));
    new Definitions(context).noticeStorage(name);
    return Outcome.DONE;
  }

  public Outcome refreshOne(Statement.RefreshView refresh) {
    Statement.RefreshOptions options = refresh.options();
    refresh(
        context.require(ObjectKind.ANALYTICAL_VIEW, refresh.name()),
        new RefreshRequest(options.full(), options.from(), options.to()));
    return Outcome.DONE;
  }

  /** One view's failure does not keep the others stale: it is thrown when they are done. */
  public Outcome refreshMany(Statement.RefreshViews refresh) {
    boolean anySchema = refresh.all() || refresh.pattern().namesSchema();
    List<TableName> names =
        views.names().stream()
            .filter(name -> anySchema || name.schema().equals(context.settings().schema()))
            .filter(refresh.pattern()::matches)
            .toList();
    if (names.isEmpty()) {
      context.notice("No analytical view matches, so none was refreshed");
    }
    List<TarnException> failures = new ArrayList<>();
    for (TableName name : names) {
      try {
        refresh(name, requestFor(name, refresh.options()));
      } catch (TarnException failure) {
        if (failure.code() == ErrorCode.CANCELLED) {
          throw failure;
        }
        failures.add(failure);
      }
    }
    if (!failures.isEmpty()) {
      String messages = failures.stream().map(TarnException::getMessage).collect(joining("\n"));
      throw new TarnException(failures.get(0).code(), failures.get(0), "%s", messages);
    }
    return Outcome.DONE;
  }

  /** Among several views, the bounds are for those that have a sequence column. */
  private RefreshRequest requestFor(TableName name, Statement.RefreshOptions options) {
    boolean bounded = options.from() != null || options.to() != null;
    return bounded && views.status(name).stepSize() != null
        ? new RefreshRequest(options.full(), options.from(), options.to())
        : new RefreshRequest(options.full(), null, null);
  }

  private void refresh(TableName name, RefreshRequest request) {
    RefreshResult result = views.refresh(name, request);
    context.notice(
        "Refreshed "
            + name
            + (result.full() ? " in full: " : " incrementally: ")
            + result.detail());
  }

  private static @Nullable List<String> rangeColumns(TableName name, Layout layout) {
    Layout.RangeClause range = layout.range();
    boolean bounded =
        range != null && !range.partitions().equals(List.of(new Layout.Range(null, null)));
    if (bounded || !layout.fields().isEmpty()) {
      throw new TarnException(
          ErrorCode.INVALID_VIEW,
          "Cannot create analytical view %s with %s: use PARTITION BY RANGE (columns), without bounds",
          name,
          bounded ? "range bounds" : "PARTITIONED BY");
    }
    return range == null ? null : range.columns();
  }
}
