package dev.tarn.engine.view;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.share.BatchStream;
import dev.tarn.core.share.CopiedRows;
import dev.tarn.core.share.RowSender;
import dev.tarn.core.share.ShareWriter;
import dev.tarn.core.share.Shares;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import dev.tarn.core.task.Task;
import dev.tarn.core.task.TaskContext;
import dev.tarn.duckdb.ColumnBatches;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.rollup.StateLayout;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** The tasks of a {@link ClusterWork}. The driver writes all of their SQL. */
final class RefreshTasks {
  // What a share's SQL can read. All but the patch have the view's columns.
  static final String STORED = "FROM tarn_stored";
  static final String ADDED = "FROM tarn_added";
  static final String REMOVED = "FROM tarn_removed";
  static final String PATCH = "FROM tarn_patch";

  private RefreshTasks() {}

  /** The values in a result's first column, without nulls. */
  static List<Object> firstColumn(DuckConnection connection, String sql) {
    List<Object> values = new ArrayList<>();
    try (Rows rows = connection.query(sql)) {
      while (rows.next()) {
        Optional.ofNullable(rows.value(0)).ifPresent(values::add);
      }
    }
    return values;
  }

  /** Brings a few values to the driver. */
  record Gather(TaskQuery query) implements Task<List<Object>> {
    @Override
    public List<Object> run(TaskContext context) {
      return query.run(context, (connection, binder) -> firstColumn(connection, query.sql()));
    }
  }

  /** Sends partial states to their shares, and counts them. Those of removed rows go as deletes. */
  record Accumulate(TableName view, Shares shares, TaskQuery states, int sign)
      implements Task<Long> {
    @Override
    public Long run(TaskContext context) {
      Shares.Router router = shares.router(context);
      try (RowSender sender = new RowSender(context, shares.schema(), shares.count())) {
        Function<ChangeBatch, List<TableWriter.Rejection>> send =
            batch -> {
              sender.send(batch, router.route(batch));
              return List.of();
            };
        return states.run(
            context,
            (connection, binder) -> {
              new StateWriter(connection, view, shares.schema(), send)
                  .write(states.sql(), sign > 0 ? Operation.UPSERT : Operation.DELETE);
              return sender.finish().rows();
            });
      }
    }
  }

  record Write(String rows, Operation operation) {}

  /**
   * What a share does with the states that it receives, in this order.
   *
   * @param patch the query that fills {@link #PATCH}
   * @param lost a query for keys that the driver must see to
   */
  record Steps(
      boolean truncates, @Nullable String patch, List<Write> writes, @Nullable String lost) {}

  /** A share's files, and its lost keys up to one more than were asked for. */
  record Merged(ShareWriter.Written written, CopiedRows lost) {}

  record Merge(TableName view, Shares shares, String timeZone, Steps steps, long maxLost)
      implements Task<Merged> {
    @Override
    public Merged run(TaskContext context) {
      try (ReceivedStates received = new ReceivedStates(context, shares.schema());
          ShareWriter share = shares.open(context)) {
        received.drain();
        return new TaskQuery("", timeZone, List.of())
            .run(
                context,
                (connection, binder) -> {
                  List<Column> columns = shares.schema().columns();
                  Scan stored = steps.truncates() ? Scan.EMPTY : share.stored();
                  TaskQuery.define(connection, "tarn_stored", binder.select(stored, columns));
                  TaskQuery.define(
                      connection, "tarn_added", binder.select(received.added(), columns));
                  TaskQuery.define(
                      connection, "tarn_removed", binder.select(received.removed(), columns));
                  return merge(connection, share);
                });
      }
    }

    private Merged merge(DuckConnection connection, ShareWriter share) {
      if (steps.truncates()) {
        share.truncate();
      }
      if (steps.patch() != null) {
        connection.execute("CREATE TEMP TABLE tarn_patch AS " + steps.patch());
      }
      StateWriter writer =
          new StateWriter(
              connection, view, shares.schema(), batch -> share.write(batch, OnRejection.STOP));
      steps.writes().forEach(write -> writer.write(write.rows(), write.operation()));
      CopiedRows lost = lostKeys(connection);
      return new Merged(share.finish(), lost);
    }

    private CopiedRows lostKeys(DuckConnection connection) {
      List<Column> key = shares.schema().keyColumns();
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      BatchStream stream = new BatchStream(key, bytes);
      try (stream) {
        if (steps.lost() != null) {
          String sql =
              "SELECT "
                  + StateLayout.list(key)
                  + " FROM ("
                  + steps.lost()
                  + ") LIMIT "
                  + (maxLost + 1);
          try (ColumnBatches batches = connection.batches(sql, key)) {
            for (List<FieldVector> keys = batches.next(); keys != null; keys = batches.next()) {
              stream.add(keys);
              keys.forEach(FieldVector::close);
            }
          }
        }
      }
      return new CopiedRows(stream.rows(), bytes.toByteArray());
    }
  }
}
