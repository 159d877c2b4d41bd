package dev.tarn.core.share;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.task.TaskContext;
import java.util.Set;

/**
 * A division of a table's keys, in which each key has one owner whatever its partition or layout. A
 * log table is divided by bucket. It is a plain value, which tasks carry.
 */
public interface Shares {
  int count();

  /** The columns that batches must have. */
  TableSchema schema();

  /**
   * A division with one more share, which owns the given {@link Routes#linkedKeys}. Every other key
   * stays where it is.
   */
  Shares linking(Set<Long> keys);

  Router router(TaskContext context);

  /** Opens the share that the task receives. */
  ShareWriter open(TaskContext context);

  /** Finds the owners of one task's changes. */
  interface Router {
    /** The same rows in the same order get the same shares, however they are cut into batches. */
    Routes route(ChangeBatch batch);
  }

  /**
   * Where a batch's rows go.
   *
   * @param operations what each row does there. A move of a whole row has become a delete and an
   *     upsert.
   * @param linkedKeys stand for the keys of the other moves. Those need the stored row, so they are
   *     right only in a division that is {@link #linking} all of them.
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and too long to box.
  record Routes(int[] shares, Operation[] operations, Set<Long> linkedKeys) {}
}
