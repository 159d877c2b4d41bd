package dev.tarn.engine.view;

import dev.tarn.core.change.Operation;
import dev.tarn.core.store.TableWriter;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.engine.materialized.Backlog;
import dev.tarn.engine.materialized.Divisible;
import dev.tarn.engine.materialized.Patch;
import dev.tarn.engine.materialized.ViewPlan;
import dev.tarn.engine.materialized.ViewVersion;
import dev.tarn.engine.rollup.StateLayout;
import java.util.List;

/** A refresh on the session's own DuckDB. */
record LocalWork(DuckConnection connection, TableWriter writer, ViewVersion view)
    implements RefreshWork {
  @Override
  public void replace(ViewPlan plan, Divisible states) {
    writer.truncate();
    write(plan, states.sql(), Operation.INSERT);
  }

  @Override
  public void follow(ViewPlan plan, Backlog backlog) {
    try (Patch patch = new Patch(connection, plan, view.stored().rows(), backlog)) {
      patch.recover(backlog);
      String where = patch.states() + " WHERE " + StateLayout.COUNT;
      write(plan, where + " = 0", Operation.DELETE_IF_PRESENT);
      write(plan, where + " > 0", Operation.UPSERT);
    }
  }

  @Override
  public void redo(ViewPlan plan, String condition, Divisible states) {
    write(
        plan,
        "FROM (" + view.stored().rows() + ") WHERE " + condition,
        Operation.DELETE_IF_PRESENT);
    write(plan, states.sql(), Operation.UPSERT);
  }

  @Override
  public List<Object> values(List<Divisible> queries) {
    return queries.stream()
        .flatMap(query -> RefreshTasks.firstColumn(connection, query.sql()).stream())
        .toList();
  }

  private void write(ViewPlan plan, String states, Operation operation) {
    StateWriter.of(connection, writer, view.view().name())
        .write(StateWriter.rowsOf(plan.layout(), states), operation);
  }
}
