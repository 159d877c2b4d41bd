package dev.tarn.engine.system;

import static dev.tarn.engine.context.Outcome.row;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.TableName;
import dev.tarn.engine.view.AnalyticalViews;
import dev.tarn.engine.view.ViewStatus;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code sys.views} and {@code sys.view_ranges}. */
final class ViewTables {
  private ViewTables() {}

  static SystemTable views(AnalyticalViews views, QueryHistory history) {
    return new SystemTable(
        "name STRING, state STRING, storage STRING, step_size BIGINT, max_seq_id DECIMAL(38,0),"
            + " last_refresh_mode STRING, last_refresh_at TIMESTAMPTZ, hits BIGINT, row_count BIGINT,"
            + " pending_changes BIGINT, detail STRING, full_refresh_reason STRING,"
            + " base_tables STRING, query STRING",
        () -> {
          Map<String, Long> hits = history.log().viewHits();
          return views.names().stream()
              .sorted()
              .flatMap(name -> Listed.unlessDropped(() -> views.status(name)).stream())
              .map(status -> describe(status, hits));
        });
  }

  static SystemTable ranges(AnalyticalViews views) {
    return new SystemTable(
        "view_name STRING, sequence_range STRING, row_count BIGINT",
        () ->
            views.names().stream()
                .sorted()
                .flatMap(
                    name ->
                        Listed.unlessDropped(() -> views.ranges(name)).orElse(List.of()).stream()
                            .map(range -> row(name.toString(), range.label(), range.rowCount()))));
  }

  private static List<@Nullable Object> describe(ViewStatus view, Map<String, Long> hits) {
    return row(
        view.name().toString(),
        view.state().name(),
        view.storage().name(),
        view.stepSize(),
        view.maxSequence(),
        view.lastRefreshMode(),
        SystemTable.time(view.lastRefreshAt()),
        hits.getOrDefault(view.id(), 0L),
        view.rowCount(),
        view.pendingChanges(),
        view.detail(),
        view.fullRefreshReason(),
        view.bases().stream().map(TableName::toString).collect(joining(", ")),
        view.query());
  }
}
