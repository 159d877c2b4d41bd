package dev.tarn.engine.check;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.duckdb.DuckErrors;
import dev.tarn.engine.check.Finding.Verdict;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.view.AnalyticalViews;
import dev.tarn.engine.view.RefreshRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Verifies every table and view, each in a snapshot of its own. Writers may go on meanwhile. */
public final class WarehouseCheck {
  private final Store store;
  private final QueryRunner runner;

  public WarehouseCheck(Store store, QueryRunner runner) {
    this.store = store;
    this.runner = runner;
  }

  /** With {@code repair}, a faulty view is refreshed in full and checked again. */
  public void run(boolean repair, Consumer<Finding> findings) {
    AnalyticalViews views = new AnalyticalViews(store, runner);
    List<Table> unchecked = new ArrayList<>();
    for (Table table : store.tables()) {
      try {
        if (AnalyticalViews.isView(table)) {
          unchecked.add(table);
        } else {
          findings.accept(check(table));
        }
      } catch (TarnException unreadable) {
        findings.accept(faulty(table, unreadable));
      }
    }
    while (!unchecked.isEmpty()) {
      // A view is rebuilt from its bases, so those come first.
      Table view =
          unchecked.stream()
              .filter(next -> unchecked.stream().noneMatch(other -> reads(next, other)))
              .findFirst()
              .orElse(unchecked.get(0));
      unchecked.remove(view);
      Finding finding = check(view);
      findings.accept(
          repair && finding.verdict() == Verdict.FAULTY ? rebuild(views, view, finding) : finding);
    }
  }

  private boolean reads(Table view, Table other) {
    try {
      return runner.context().catalog().of(view).orElseThrow().definition().reads(other.name());
    } catch (TarnException reportedByItsCheck) {
      return false;
    }
  }

  private Finding rebuild(AnalyticalViews views, Table view, Finding fault) {
    try {
      views.refresh(view.name(), new RefreshRequest(true, null, null));
    } catch (TarnException failure) {
      return new Finding(
          view.name(),
          Verdict.FAULTY,
          fault.detail() + "; rebuilding it failed: " + failure.getMessage());
    }
    Finding after = check(view);
    return after.verdict() == Verdict.SOUND
        ? new Finding(view.name(), Verdict.REBUILT, fault.detail())
        : after;
  }

  private Finding check(Table table) {
    try (Snapshot snapshot = runner.snapshot()) {
      String stored = TableCheck.run(runner.context().duck().connection(), snapshot, table);
      String detail =
          runner
              .context()
              .catalog()
              .of(table)
              .map(view -> new ViewCheck(runner, snapshot, view).run())
              .orElse(stored);
      return new Finding(table.name(), Verdict.SOUND, detail);
    } catch (TarnException fault) {
      return faulty(table, fault);
    }
  }

  private static Finding faulty(Table table, TarnException fault) {
    return new Finding(table.name(), Verdict.FAULTY, DuckErrors.withoutExcerpt(fault).getMessage());
  }
}
