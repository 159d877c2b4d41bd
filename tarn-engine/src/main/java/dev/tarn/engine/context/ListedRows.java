package dev.tarn.engine.context;

import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A result that is already in memory. */
final class ListedRows implements Rows {
  private final List<ResultColumn> columns;
  private final Iterator<List<@Nullable Object>> rows;
  private List<@Nullable Object> row = List.of();

  ListedRows(List<ResultColumn> columns, Iterator<List<@Nullable Object>> rows) {
    this.columns = columns;
    this.rows = rows;
  }

  @Override
  public List<ResultColumn> columns() {
    return columns;
  }

  @Override
  public boolean next() {
    boolean more = rows.hasNext();
    row = more ? rows.next() : List.of();
    return more;
  }

  @Override
  public @Nullable Object value(int column) {
    return row.get(column);
  }

  @Override
  public void close() {}
}
