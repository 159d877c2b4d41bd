package dev.tarn.lake.layout;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.type.DataType;
import dev.tarn.lake.rows.ByteCells;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.ListCells;
import dev.tarn.lake.rows.LongCells;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.iceberg.util.BucketUtil;

/**
 * The hash that decides a row's bucket. Stored files depend on it, and widening a column leaves it
 * the same. For one column it is that of Iceberg's {@code bucket} transform.
 */
public final class BucketHash {
  private BucketHash() {}

  /** The bucket of a row. A null counts as a hash of 0. */
  public static int bucket(List<Cells> columns, int row, int buckets) {
    int hash;
    if (columns.size() == 1) {
      hash = of(columns.get(0), row);
    } else {
      long combined = 0;
      for (Cells column : columns) {
        combined = combine(combined, of(column, row));
      }
      hash = BucketUtil.hash(combined);
    }
    return (hash & Integer.MAX_VALUE) % buckets;
  }

  private static int of(Cells cells, int row) {
    if (cells.isNull(row)) {
      return 0;
    }
    if (cells.type().kind() == DataType.Kind.DECIMAL) {
      return BucketUtil.hash((BigDecimal) requireNonNull(cells.get(row)));
    }
    if (cells instanceof LongCells longs) {
      return BucketUtil.hash(longs.key(row));
    }
    if (cells instanceof ByteCells bytes) {
      return BucketUtil.hash(
          ByteBuffer.wrap(bytes.data(), bytes.start(row), bytes.end(row) - bytes.start(row)));
    }
    ListCells lists = (ListCells) cells;
    long combined = 1;
    for (int item = lists.start(row); item < lists.end(row); item++) {
      combined = combine(combined, of(lists.items(), item));
    }
    return BucketUtil.hash(combined);
  }

  private static long combine(long combined, int hash) {
    return combined * 1_000_003 + hash;
  }
}
