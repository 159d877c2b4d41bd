package dev.tarn.server.api;

import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The first rows of a result, and whether there were more. */
final class FirstRows implements Rows {
  private final Rows rows;
  private final long most;
  private long count;
  private boolean truncated;

  FirstRows(Rows rows, long most) {
    this.rows = rows;
    this.most = most;
  }

  long count() {
    return count;
  }

  boolean isTruncated() {
    return truncated;
  }

  @Override
  public List<ResultColumn> columns() {
    return rows.columns();
  }

  @Override
  public boolean next() {
    if (truncated || !rows.next()) {
      return false;
    }
    truncated = count == most;
    count += truncated ? 0 : 1;
    return !truncated;
  }

  @Override
  public @Nullable Object value(int column) {
    return rows.value(column);
  }

  @Override
  public void close() {
    rows.close();
  }
}
