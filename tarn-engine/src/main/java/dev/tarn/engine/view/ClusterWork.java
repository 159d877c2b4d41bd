package dev.tarn.engine.view;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.change.Operation;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.share.SharedWriter;
import dev.tarn.core.share.Shares;
import dev.tarn.core.task.Cluster;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.engine.materialized.Backlog;
import dev.tarn.engine.materialized.Divisible;
import dev.tarn.engine.materialized.Patch;
import dev.tarn.engine.materialized.StateQueries;
import dev.tarn.engine.materialized.StateQueries.Term;
import dev.tarn.engine.materialized.View;
import dev.tarn.engine.materialized.ViewPlan;
import dev.tarn.engine.materialized.ViewVersion;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.relation.Relation;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.rollup.StateLayout;
import java.util.ArrayList;
import java.util.List;

/**
 * A refresh on a cluster. Tasks compute the states of parts of the bases, and send each to the
 * share of the view that owns its key. There they are merged and written.
 */
final class ClusterWork implements RefreshWork {
  // Beyond this many, looking for the keys' rows is no cheaper than starting afresh.
  private static final long MAX_LOST_KEYS = 1_000_000;
  // A view that is as large as its base still has shares that fit in memory.
  private static final int BASE_ROWS_PER_STATE = 4;

  private final DuckConnection connection;
  private final Snapshot snapshot;
  private final SharedWriter writer;
  private final TaskScans scans;
  private final ViewVersion view;

  ClusterWork(QueryRunner runner, Snapshot snapshot, View view, SharedWriter writer) {
    this.connection = runner.context().duck().connection();
    this.snapshot = snapshot;
    this.writer = writer;
    this.scans = new TaskScans(writer, view.definition().timeZone());
    this.view = runner.context().catalog().open(snapshot.selectingWith(scans::select), view);
  }

  @Override
  public ViewVersion view() {
    return view;
  }

  @Override
  public void replace(ViewPlan plan, Divisible states) {
    long baseRows = view.bases().stream().mapToLong(Relation::rowCount).max().orElse(0);
    exchange(
        plan,
        baseRows / BASE_ROWS_PER_STATE,
        List.of(new Term(1, states)),
        new RefreshTasks.Steps(true, null, List.of(merged(plan, Operation.INSERT)), null));
  }

  @Override
  public void follow(ViewPlan plan, Backlog backlog) {
    StateLayout layout = plan.layout();
    String known = RefreshTasks.PATCH + " WHERE NOT " + Patch.LOST + " AND " + StateLayout.COUNT;
    List<ScanPart> lost =
        exchange(
            plan,
            backlog.changeCount() / BASE_ROWS_PER_STATE,
            new StateQueries(plan).termsOf(backlog),
            new RefreshTasks.Steps(
                false,
                Patch.query(layout, RefreshTasks.STORED, RefreshTasks.ADDED, RefreshTasks.REMOVED),
                List.of(
                    write(plan, known + " = 0", Operation.DELETE_IF_PRESENT),
                    write(plan, known + " > 0", Operation.UPSERT)),
                RefreshTasks.PATCH + " WHERE " + Patch.LOST));
    Scan keys = new Scan(lost, 0);
    if (keys.rowCount() > 0) {
      // The first round left these keys alone, so a second may write them.
      Divisible states =
          Patch.recovery(
              connection,
              plan,
              backlog,
              snapshot.select(keys, layout.keyColumns()),
              scans.select(keys, layout.keyColumns()));
      exchange(
          plan,
          0,
          List.of(new Term(1, states)),
          new RefreshTasks.Steps(false, null, List.of(merged(plan, Operation.UPSERT)), null));
    }
  }

  @Override
  public void redo(ViewPlan plan, String condition, Divisible states) {
    RefreshTasks.Write clear =
        write(plan, RefreshTasks.STORED + " WHERE " + condition, Operation.DELETE_IF_PRESENT);
    exchange(
        plan,
        0,
        List.of(new Term(1, states)),
        new RefreshTasks.Steps(false, null, List.of(clear, merged(plan, Operation.UPSERT)), null));
  }

  @Override
  public List<Object> values(List<Divisible> queries) {
    List<RefreshTasks.Gather> tasks =
        queries.stream()
            .flatMap(query -> scans.divide(query).stream())
            .map(RefreshTasks.Gather::new)
            .toList();
    return writer
        .cluster()
        .run("Finding the ranges of " + writer.table(), tasks, this::checkNotCancelled)
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  /** Returns the keys that the steps report as lost. */
  @CanIgnoreReturnValue
  private List<ScanPart> exchange(
      ViewPlan plan, long newStates, List<Term> terms, RefreshTasks.Steps steps) {
    Shares shares = writer.shares(newStates);
    List<RefreshTasks.Accumulate> senders = new ArrayList<>();
    for (Term term : terms) {
      for (TaskQuery part :
          scans.divide(term.query().map(states -> StateWriter.rowsOf(plan.layout(), states)))) {
        senders.add(new RefreshTasks.Accumulate(writer.table(), shares, part, term.sign()));
      }
    }
    RefreshTasks.Merge merge =
        new RefreshTasks.Merge(
            writer.table(),
            shares,
            view.view().definition().timeZone(),
            steps,
            MAX_LOST_KEYS / shares.count() + 1);
    List<RefreshTasks.Merged> results;
    try (Cluster.Shuffle<Long> states =
        writer
            .cluster()
            .shuffle(
                "Reading the bases of " + writer.table(),
                senders,
                shares.count(),
                this::checkNotCancelled)) {
      results = states.receive("Refreshing " + writer.table(), merge);
    }
    writer.adopt(results.stream().map(RefreshTasks.Merged::written).toList());
    checkNotCancelled();
    if (results.stream().anyMatch(result -> result.lost().rowCount() > merge.maxLost())) {
      throw new NotUnderstood("removals have left too many groups to compute again");
    }
    return results.stream().map(result -> result.lost().open()).toList();
  }

  // A cancelled connection refuses every statement.
  private void checkNotCancelled() {
    connection.execute("SELECT 1");
  }

  private static RefreshTasks.Write merged(ViewPlan plan, Operation operation) {
    return write(plan, new StateQueries(plan).merged(RefreshTasks.ADDED), operation);
  }

  private static RefreshTasks.Write write(ViewPlan plan, String states, Operation operation) {
    return new RefreshTasks.Write(StateWriter.rowsOf(plan.layout(), states), operation);
  }
}
