package dev.tarn.lake.share;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.share.ShareWriter;
import dev.tarn.core.share.Shares;
import dev.tarn.core.table.Bucketing;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.task.TaskContext;
import dev.tarn.lake.layout.BucketHash;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.state.TableState;
import dev.tarn.lake.write.BatchPreview;
import dev.tarn.lake.write.KeyOwner;
import dev.tarn.lake.write.ShareTransaction;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;

/** Divides a log table by bucket, so that one task gives each bucket's offsets, without gaps. */
record BucketShares(TableAddress table, TableSchema schema, int count) implements Shares {
  // The sticky policy's batch. Real batches may be cut otherwise when a task runs again.
  private static final int STICKY_ROWS = 8192;

  static BucketShares of(TableState state) {
    return new BucketShares(
        TableAddress.of(state),
        state.shape().definition().schema(),
        state.shape().options().bucketing().buckets());
  }

  @Override
  public Shares linking(Set<Long> keys) {
    return this;
  }

  @Override
  public Router router(TaskContext context) {
    TableState state = table.open(context).latest();
    long start = context.index() + state.version();
    AtomicLong routed = new AtomicLong();
    return batch -> {
      int[] shares = new int[batch.rowCount()];
      Arrays.setAll(shares, buckets(state, batch, start, routed.getAndAdd(shares.length)));
      Operation[] operations = new Operation[shares.length];
      for (int row = 0; row < shares.length; row++) {
        operations[row] = batch.operation(row);
        if (row > 0 && operations[row - 1] == Operation.MOVE_FROM) {
          shares[row] = shares[row - 1];
        }
      }
      return new Routes(shares, operations, Set.of());
    };
  }

  @Override
  public ShareWriter open(TaskContext context) {
    return new ShareTransaction(table.open(context), context.index(), KeyOwner.ALL);
  }

  private IntUnaryOperator buckets(TableState state, ChangeBatch batch, long start, long firstRow) {
    Bucketing bucketing = state.shape().options().bucketing();
    if (bucketing.policy() == Bucketing.Policy.HASH) {
      List<Column> key = bucketing.columns().stream().map(state.shape()::column).toList();
      List<Cells> cells = new BatchPreview(state, batch).placing(key).cells();
      return row -> BucketHash.bucket(cells, row, count);
    }
    int run = bucketing.policy() == Bucketing.Policy.ROUND_ROBIN ? 1 : STICKY_ROWS;
    return row -> (int) ((start + (firstRow + row) / run) % count);
  }
}
