package dev.tarn.lake.rows;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.Vectors;
import java.io.IOException;
import java.util.Arrays;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** Some rows of a {@link Rows}, as Arrow batches. */
public final class RowsReader extends ArrowReader {
  private static final int BATCH_ROWS = 16_384;

  private final Rows rows;
  private final int[] positions;
  private int next;

  public RowsReader(Rows rows, int[] positions) {
    super(Vectors.allocator());
    this.rows = rows;
    this.positions = positions;
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    if (next == positions.length) {
      return false;
    }
    int end = Math.min(next + BATCH_ROWS, positions.length);
    rows.copyTo(getVectorSchemaRoot(), Arrays.copyOfRange(positions, next, end));
    next = end;
    return true;
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected void closeReadSource() {}

  @Override
  protected Schema readSchema() {
    return Column.arrowSchema(rows.columns());
  }
}
