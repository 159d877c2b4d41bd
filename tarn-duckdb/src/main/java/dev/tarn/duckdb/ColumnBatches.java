package dev.tarn.duckdb;

import dev.tarn.core.type.Vectors;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** A result that is read once, in batches of columns. */
public interface ColumnBatches extends AutoCloseable {
  /**
   * The next batch, or null after the last. It has one vector for each column, in the form that
   * {@link Vectors} gives, and at least one row. The caller closes the vectors.
   */
  @Nullable List<FieldVector> next();

  @Override
  void close();
}
