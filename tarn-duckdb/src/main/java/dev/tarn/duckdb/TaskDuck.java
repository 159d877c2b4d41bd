package dev.tarn.duckdb;

import dev.tarn.core.task.TaskContext;

/** The DuckDB that the tasks of one process share. */
public final class TaskDuck {
  private TaskDuck() {}

  public static DuckDb of(TaskContext context) {
    return context.shared(DuckDb.class, DuckDb.class, () -> open(context));
  }

  // Other executors share the machine, so its cores and its memory are not all this one's.
  private static DuckDb open(TaskContext context) {
    DuckDb duck = DuckDb.open(context.scratch());
    try (DuckConnection connection = duck.connect()) {
      connection.execute(
          "SET threads = "
              + context.cores()
              + "; SET memory_limit = '"
              + (Runtime.getRuntime().maxMemory() >> 20)
              + "MiB'");
    }
    return duck;
  }
}
