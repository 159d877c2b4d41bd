package dev.tarn.lake.upkeep;

/** Upkeep that has been prepared, and waits for a moment between two transactions. */
interface Step {
  /**
   * Commits the work, or discards it if the table has changed too much. The caller holds the table.
   */
  void commit();

  default void discard() {}
}
