package dev.tarn.engine.query;

import dev.tarn.duckdb.ColumnBatches;
import dev.tarn.engine.relation.Snapshot;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** Batches, with the snapshot that they are read from. */
record OpenBatches(ColumnBatches batches, Snapshot snapshot) implements ColumnBatches {
  @Override
  public @Nullable List<FieldVector> next() {
    return batches.next();
  }

  @Override
  public void close() {
    try (snapshot) {
      batches.close();
    }
  }
}
