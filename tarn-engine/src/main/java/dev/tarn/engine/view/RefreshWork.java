package dev.tarn.engine.view;

import dev.tarn.engine.materialized.Backlog;
import dev.tarn.engine.materialized.Divisible;
import dev.tarn.engine.materialized.ViewPlan;
import dev.tarn.engine.materialized.ViewVersion;
import java.util.List;

/** The parts of a refresh that read the bases and write the view, here or on a cluster. */
interface RefreshWork {
  /** The view, with bases whose rows are SQL that this work can run. */
  ViewVersion view();

  /** Replaces all of the view's states. */
  void replace(ViewPlan plan, Divisible states);

  /** Applies a backlog that has changes. Throws {@link NotUnderstood} if a full refresh is due. */
  void follow(ViewPlan plan, Backlog backlog);

  /** Replaces the stored states that pass a condition. */
  void redo(ViewPlan plan, String condition, Divisible states);

  /** The values in the first column of some small results, or of their parts, without nulls. */
  List<Object> values(List<Divisible> queries);
}
