package dev.tarn.engine.convert;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Column;
import dev.tarn.duckdb.ColumnBatches;
import dev.tarn.duckdb.DuckErrors;
import dev.tarn.engine.query.QueryRunner;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.vector.FieldVector;

/** Runs a query that Tarn has built around a user's text. */
public final class Batches {
  private Batches() {}

  /** Lends each batch to the reader, and closes it afterwards. */
  public static void read(
      QueryRunner runner, String sql, List<Column> columns, Consumer<List<FieldVector>> reader) {
    try (ColumnBatches batches = runner.batches(sql, columns)) {
      for (List<FieldVector> batch = batches.next(); batch != null; batch = batches.next()) {
        try {
          reader.accept(batch);
        } finally {
          batch.forEach(FieldVector::close);
        }
      }
    } catch (TarnException failure) {
      throw DuckErrors.withoutExcerpt(failure);
    }
  }
}
