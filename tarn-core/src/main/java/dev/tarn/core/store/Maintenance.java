package dev.tarn.core.store;

import org.jspecify.annotations.Nullable;

/** Upkeep that a user asks for. */
public sealed interface Maintenance {
  /** Moves logged rows into data files. */
  record Checkpoint() implements Maintenance {}

  /** Rewrites data files: deletes applied, small files merged, rows in the current buckets. */
  record Optimize() implements Maintenance {}

  /** Rewrites only delete files, at the given granularity or the table's own. */
  record OptimizeDeletes(@Nullable String granularity) implements Maintenance {}

  /** Expires old snapshots and removes files that nothing needs. */
  record Vacuum() implements Maintenance {}
}
