package dev.tarn.engine.view;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.share.SharedWriter;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckErrors;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.engine.materialized.Backlog;
import dev.tarn.engine.materialized.ResultLayout;
import dev.tarn.engine.materialized.StateQueries;
import dev.tarn.engine.materialized.View;
import dev.tarn.engine.materialized.ViewDefinition;
import dev.tarn.engine.materialized.ViewDefinition.RefreshMode;
import dev.tarn.engine.materialized.ViewPlan;
import dev.tarn.engine.materialized.ViewProgress;
import dev.tarn.engine.materialized.ViewVersion;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.relation.Relation;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.rollup.Sequence;
import dev.tarn.engine.rollup.StateLayout;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One refresh of one view. It reads one version of each base, so rows that arrive meanwhile belong
 * to the next refresh, and it commits once, so a failure leaves the view as it was.
 */
final class Refresh {
  private final QueryRunner runner;
  private final Snapshot snapshot;
  private final ViewVersion view;
  private final ViewDefinition definition;
  private final TableWriter writer;
  private final DuckConnection connection;
  private final RefreshWork work;
  private final @Nullable SequenceProgress ranges;

  /** The writer must have been opened before the snapshot first looks at the view. */
  Refresh(QueryRunner runner, Snapshot snapshot, View view, TableWriter writer) {
    this.runner = runner;
    this.snapshot = snapshot;
    this.view = runner.context().catalog().open(snapshot, view);
    this.definition = view.definition();
    this.writer = writer;
    runner.context().duck().enter(definition.schema(), definition.timeZone());
    this.connection = runner.context().duck().connection();
    this.work = chooseWork();
    ViewPlan plan = view.plan().orElse(null);
    Sequence sequence = plan == null ? null : plan.layout().sequence();
    this.ranges =
        plan == null || sequence == null
            ? null
            : new SequenceProgress(connection, work, plan, sequence, this.view.progress());
  }

  RefreshResult run(RefreshRequest request) {
    checkBases();
    Map<String, Long> before = view.progress().map(ViewProgress::baseVersions).orElse(Map.of());
    Map<String, Long> after =
        view.bases().stream()
            .collect(Collectors.toMap(base -> base.table().id(), Relation::version));
    // A crash on either side of the commit must find the view's versions still there.
    pin(List.of(before, after));
    RefreshResult result = write(request);
    checkKey();
    writer.commit(
        new ViewProgress(
                after,
                result.full(),
                System.currentTimeMillis(),
                ranges == null ? null : ranges.highest(),
                ranges == null ? List.of() : ranges.missed())
            .commit(view.bases()));
    pin(List.of(after));
    return SharedWriter.of(writer).isEmpty()
        ? result
        : new RefreshResult(
            result.full(),
            result.detail()
                + obstacleToCluster()
                    .map(reason -> " (on this machine, because " + reason + ")")
                    .orElse(" (on Spark)"));
  }

  private RefreshWork chooseWork() {
    SharedWriter shared = SharedWriter.of(writer).orElse(null);
    return shared == null || view.invalidity().isPresent() || obstacleToCluster().isPresent()
        ? new LocalWork(connection, writer, view)
        : new ClusterWork(runner, snapshot, view.view(), shared);
  }

  private Optional<String> obstacleToCluster() {
    if (view.view().plan().isEmpty()) {
      return Optional.of("its query cannot be computed in parts");
    }
    return view.bases().stream().anyMatch(base -> snapshot.version(base.table()).isRemote())
        ? Optional.of("executors cannot read Kudu")
        : Optional.empty();
  }

  private void checkBases() {
    Optional<String> invalidity = view.invalidity();
    if (invalidity.isPresent()) {
      throw new TarnException(
          ErrorCode.INVALID_VIEW,
          "View %s is invalid, because %s: drop it and create it again",
          view.view().name(),
          invalidity.get());
    }
    for (Relation base : view.bases()) {
      if (base instanceof ViewVersion other && other.progress().isEmpty()) {
        throw new TarnException(
            ErrorCode.VIEW_NOT_REFRESHED,
            "View %s reads %s, which has never been refreshed: refresh that first",
            view.view().name(),
            other.view().name());
      }
    }
  }

  private void pin(List<Map<String, Long>> versions) {
    for (Relation base : view.bases()) {
      base.table()
          .pin(
              view.table().id(),
              versions.stream()
                  .map(each -> each.get(base.table().id()))
                  .filter(Objects::nonNull)
                  .collect(toSet()));
    }
  }

  private RefreshResult write(RefreshRequest request) {
    ViewProgress progress = view.progress().orElse(null);
    if (progress == null || request.full()) {
      return full(progress == null ? "it is the first refresh" : "as requested");
    }
    if (definition.fullRefreshReason() != null) {
      return full(definition.fullRefreshReason());
    }
    Backlog backlog = work.view().backlog().orElse(null);
    if (backlog == null) {
      return full("the history since its last refresh is gone");
    }
    ViewPlan plan = view.view().plan().orElseThrow();
    try {
      if (ranges != null
          && (request.isBounded()
              || definition.refreshMode() == RefreshMode.SEQUENCE
              || !ranges.missed().isEmpty())) {
        return redo(ranges.choose(request, definition.refreshMode(), backlog), plan, ranges);
      }
      return backlog.outnumbersRows()
          ? full("the changes outnumber the rows")
          : follow(plan, backlog);
    } catch (NotUnderstood e) {
      return full(e.reason());
    } catch (TarnException e) {
      // The changes can hold rows that came and went, or pair rows that never were there together.
      if (!DuckErrors.isAboutValues(e)) {
        throw e;
      }
      return full("its expressions fail on some of the changes");
    }
  }

  private RefreshResult full(String reason) {
    ViewPlan plan = view.view().plan().orElse(null);
    if (plan == null) {
      writer.truncate();
      StateWriter.of(connection, writer, view.view().name())
          .write(
              new ResultLayout(definition.columns())
                  .write(runner.prepareDefinition(snapshot, definition)),
              Operation.INSERT);
    } else {
      work.replace(plan, new StateQueries(plan).ofRows(this::rowsOf, List.of()));
    }
    if (ranges != null) {
      ranges.startAfresh();
      ranges.see(this::rowsOf, List.of());
    }
    return new RefreshResult(true, reason);
  }

  private RefreshResult follow(ViewPlan plan, Backlog backlog) {
    if (backlog.changeCount() > 0) {
      work.follow(plan, backlog);
      if (ranges != null) {
        ranges.see(base -> backlog.delta(base).addedRows().get(), List.of());
      }
    }
    return new RefreshResult(
        false,
        String.format(
            Locale.ROOT,
            "%,d %s",
            backlog.changeCount(),
            backlog.changeCount() == 1 ? "change" : "changes"));
  }

  private RefreshResult redo(RangeSet redone, ViewPlan plan, SequenceProgress progress) {
    List<Expr> inRanges = redone.rowsOf(progress.sequence());
    work.redo(
        plan,
        redone.holds(StateLayout.RANGE).sql(),
        new StateQueries(plan).ofRows(this::rowsOf, inRanges));
    progress.see(this::rowsOf, inRanges);
    int missed = progress.missed().size();
    return new RefreshResult(
        false,
        missed == 0
            ? "sequence ranges redone"
            : "it misses changes in " + missed + " other sequence ranges, so it stays STALE");
  }

  private void checkKey() {
    ViewPlan plan = view.view().plan().orElse(null);
    if (plan == null || definition.keyToCheck().isEmpty()) {
      return;
    }
    String key =
        definition.keyToCheck().stream()
            .map(output -> plan.output(output).orElseThrow().sql())
            .collect(joining(", "));
    String joined =
        plan.block()
            .join()
            .sql(input -> view.base(plan.inputs().get(input).name()).rows(), List.of());
    Object twice =
        connection.value(
            "SELECT row("
                + key
                + ")::VARCHAR"
                + joined
                + " GROUP BY "
                + key
                + " HAVING count(*) > 1 LIMIT 1");
    if (twice != null) {
      throw new TarnException(
          ErrorCode.DUPLICATE_KEY,
          "The PRIMARY KEY of %s does not identify a row, so it was not refreshed: %s occurs twice",
          view.view().name(),
          twice);
    }
  }

  private String rowsOf(TableName base) {
    return work.view().base(base).rows();
  }
}
