package dev.tarn.lake.share;

import dev.tarn.core.table.TableName;
import dev.tarn.core.task.TaskContext;
import dev.tarn.duckdb.TaskDuck;
import dev.tarn.lake.io.StorageAddress;
import dev.tarn.lake.state.Head;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.TableState;
import dev.tarn.lake.state.Warehouse;

/** One snapshot of a table, which a task opens without the catalog, the log or any lock. */
public record TableAddress(StorageAddress storage, TableName name, String metadataLocation) {
  /** The state must have an empty log. */
  public static TableAddress of(TableState state) {
    Head head = state.head();
    return new TableAddress(
        head.warehouse().address(), head.name(), head.metadata().metadataFileLocation());
  }

  public TableLoader open(TaskContext context) {
    return TableLoader.detached(name, metadataLocation, warehouse(storage, context));
  }

  /** The process's tasks share their caches, and the memory for their indexes. */
  static Warehouse warehouse(StorageAddress storage, TaskContext context) {
    return context.shared(
        storage,
        Warehouse.class,
        () -> Warehouse.detached(storage, TaskDuck.of(context), context.scratch()));
  }
}
