package dev.tarn.engine.view;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.duckdb.ColumnBatches;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.engine.rollup.Sequence;
import dev.tarn.engine.rollup.StateLayout;
import java.util.List;
import org.apache.arrow.vector.FieldVector;

/** Sends the rows of queries to a view's table. Nothing shows until the writer commits. */
final class StateWriter {
  private final DuckConnection connection;
  private final TableWriter writer;
  private final TableName view;

  StateWriter(DuckConnection connection, TableWriter writer, TableName view) {
    this.connection = connection;
    this.writer = writer;
    this.view = view;
  }

  /** Writes a query with the layout's columns. */
  void write(StateLayout layout, String states, Operation operation) {
    Sequence sequence = layout.sequence();
    write(
        "SELECT *"
            + (sequence == null ? "" : ", " + sequence.label(StateLayout.RANGE))
            + " FROM ("
            + states
            + ")",
        operation);
  }

  /** Writes a query with all of the table's columns. */
  void write(String query, Operation operation) {
    TableSchema schema = writer.definition().schema();
    try (ColumnBatches batches = connection.batches(query, schema.columns())) {
      for (List<FieldVector> vectors = batches.next(); vectors != null; vectors = batches.next()) {
        try (ChangeBatch batch = ChangeBatch.of(schema, vectors, operation)) {
          for (Rejection rejection : writer.write(batch, OnRejection.STOP)) {
            throw new TarnException(
                rejection.code(),
                "The PRIMARY KEY of %s does not identify a row, so it was not refreshed: %s",
                view,
                rejection.message());
          }
        }
      }
    }
  }
}
