package dev.tarn.engine.view;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.duckdb.ColumnBatches;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.engine.rollup.Sequence;
import dev.tarn.engine.rollup.StateLayout;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.vector.FieldVector;

/** Sends the rows of queries to a view's table. Nothing shows until the writer commits. */
record StateWriter(
    DuckConnection connection,
    TableName view,
    TableSchema schema,
    Function<ChangeBatch, List<Rejection>> sink) {
  static StateWriter of(DuckConnection connection, TableWriter writer, TableName view) {
    return new StateWriter(
        connection,
        view,
        writer.definition().schema(),
        batch -> writer.write(batch, OnRejection.STOP));
  }

  /** The table's rows for a query that has the layout's columns. */
  static String rowsOf(StateLayout layout, String states) {
    Sequence sequence = layout.sequence();
    return "SELECT "
        + StateLayout.list(layout.columns())
        + (sequence == null
            ? ""
            : ", "
                + sequence.label(StateLayout.RANGE)
                + " AS "
                + Names.quote(sequence.labelColumn()))
        + " FROM ("
        + states
        + ")";
  }

  /** Writes a query with all of the table's columns. */
  void write(String query, Operation operation) {
    try (ColumnBatches batches = connection.batches(query, schema.columns())) {
      for (List<FieldVector> vectors = batches.next(); vectors != null; vectors = batches.next()) {
        try (ChangeBatch batch = ChangeBatch.of(schema, vectors, operation)) {
          for (Rejection rejection : sink.apply(batch)) {
            throw refusal(rejection);
          }
        }
      }
    }
  }

  private TarnException refusal(Rejection rejection) {
    return rejection.code() == ErrorCode.DUPLICATE_KEY
        ? new TarnException(
            rejection.code(),
            "The PRIMARY KEY of %s does not identify a row, so it was not refreshed: %s",
            view,
            rejection.message())
        : new TarnException(
            rejection.code(), "View %s was not refreshed: %s", view, rejection.message());
  }
}
