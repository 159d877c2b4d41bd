package dev.tarn.lake.write;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.table.Column;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.state.TableState;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A batch as a transaction will see it, for routing it to shares. */
public final class BatchPreview {
  private final TableState state;
  private final ChangeBatch batch;
  private final Staging staging;
  private @Nullable RowChecks checks;

  public BatchPreview(TableState state, ChangeBatch batch) {
    this.state = state;
    this.batch = batch;
    this.staging = new Staging(state.shape());
    staging.append(batch);
  }

  /** Columns that place a row, with their absent fields filled in. */
  public Rows placing(List<Column> columns) {
    return staging.rows().project(columns);
  }

  /** Whether the move that starts at a row is rejected, whatever is stored. */
  public boolean isBrokenMove(int row) {
    if (checks == null) {
      checks = new RowChecks(state, staging, batch, 0);
    }
    return checks.check(row) != null || checks.check(row + 1) != null;
  }

  /** Whether the move that starts at a row does just what a delete and an upsert would. */
  public boolean isWholeMove(int row) {
    return batch.operation(row + 1) == Operation.UPSERT
        && IntStream.range(0, batch.vectors().size())
            .noneMatch(column -> batch.absentRows(column).get(row + 1));
  }
}
