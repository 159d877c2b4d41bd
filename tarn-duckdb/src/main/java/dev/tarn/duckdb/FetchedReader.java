package dev.tarn.duckdb;

import dev.tarn.core.scan.ScanPart.Fetched;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.Vectors;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** A fetched part as an Arrow stream. Only text crosses into DuckDB, so a failure is kept here. */
final class FetchedReader extends ArrowReader {
  private final Fetched.Pass pass;
  private final List<Column> columns;
  private final Runnable checkNotCancelled;
  private volatile @Nullable RuntimeException failure;

  FetchedReader(Fetched part, List<Column> columns, Runnable checkNotCancelled) {
    super(Vectors.allocator());
    this.pass = part.open(columns);
    this.columns = columns;
    this.checkNotCancelled = checkNotCancelled;
  }

  void throwFailure() {
    RuntimeException met = failure;
    if (met != null) {
      throw met;
    }
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    prepareLoadNextBatch();
    List<FieldVector> vectors;
    try {
      // DuckDB may ask again after a failure.
      throwFailure();
      checkNotCancelled.run();
      vectors = pass.next();
    } catch (RuntimeException e) {
      failure = e;
      throw new IOException(e);
    }
    if (vectors == null) {
      return false;
    }
    VectorSchemaRoot root = getVectorSchemaRoot();
    int rows = vectors.get(0).getValueCount();
    for (int i = 0; i < vectors.size(); i++) {
      try (FieldVector vector = vectors.get(i)) {
        vector.makeTransferPair(root.getVector(i)).transfer();
      }
    }
    root.setRowCount(rows);
    return true;
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected Schema readSchema() {
    return Column.arrowSchema(columns);
  }

  @Override
  protected void closeReadSource() {
    pass.close();
  }
}
