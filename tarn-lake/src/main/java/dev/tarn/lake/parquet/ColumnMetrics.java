package dev.tarn.lake.parquet;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.lake.io.ByteSink;
import dev.tarn.lake.rows.ByteCells;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.LongCells;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * The statistics of a column that is not a list: Parquet's for each chunk, Iceberg's for the file.
 */
final class ColumnMetrics {
  private static final int BOUND_LENGTH = 64;
  private static final int MAX_CHUNK_BOUND_BYTES = 512;

  private final ParquetColumn column;
  private @Nullable Object min;
  private @Nullable Object max;
  private long nulls;
  private long nans;

  ColumnMetrics(ParquetColumn column) {
    this.column = column;
  }

  /**
   * Takes in a chunk and returns its statistics.
   *
   * @param values the rows that are not null
   * @param distinct rows among which each of their values occurs
   */
  Statistics add(Cells cells, int[] values, int[] distinct, int nullCount) {
    nulls += nullCount;
    Statistics statistics = new Statistics().setNull_count(nullCount);
    int[] ordered = distinct;
    if (cells.type().isFloatingPoint()) {
      ordered = Arrays.stream(values).filter(row -> !((LongCells) cells).isNaN(row)).toArray();
      nans += values.length - ordered.length;
    }
    if (ordered.length == 0) {
      return statistics;
    }
    Cells.Extremes extremes = cells.extremes(ordered);
    Object low = withZero(requireNonNull(cells.get(extremes.least())), -0.0);
    Object high = withZero(requireNonNull(cells.get(extremes.greatest())), 0.0);
    min = min == null || Values.compare(cells.type(), low, min) < 0 ? low : min;
    max = max == null || Values.compare(cells.type(), high, max) > 0 ? high : max;

    byte[] lowBytes = plain(cells.type(), low);
    byte[] highBytes = plain(cells.type(), high);
    // Parquet cannot say that a chunk holds NaN, which queries rank above every bound.
    boolean hasNaN = cells.type().isFloatingPoint() && ordered.length < values.length;
    return hasNaN || Math.max(lowBytes.length, highBytes.length) > MAX_CHUNK_BOUND_BYTES
        ? statistics
        : statistics.setMin_value(lowBytes).setMax_value(highBytes);
  }

  /** Whether a chunk's statistics say all that the file's need: NaN and long values have none. */
  static boolean isDescribed(ColumnMetaData chunk) {
    Statistics statistics = chunk.getStatistics();
    return statistics != null
        && (statistics.isSetMin_value() || statistics.getNull_count() == chunk.getNum_values());
  }

  /** Takes in a chunk that {@link #isDescribed}. */
  void add(ColumnMetaData chunk, DataType type) {
    Statistics statistics = chunk.getStatistics();
    Cells bounds = Cells.create(type);
    if (statistics.isSetMin_value()) {
      addPlain(statistics.getMin_value(), bounds);
      addPlain(statistics.getMax_value(), bounds);
    }
    int[] rows = IntStream.range(0, bounds.size()).toArray();
    add(bounds, rows, rows, Math.toIntExact(statistics.getNull_count()));
  }

  private void addPlain(byte[] value, Cells target) {
    if (column.leaf().getType() == Type.BYTE_ARRAY) {
      ((ByteCells) target).addBytes(value, 0, value.length);
    } else {
      ByteBuffer page = ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN);
      new PlainValues(column.leaf(), page, 1).copy(new int[] {0}, target);
    }
  }

  long nulls() {
    return nulls;
  }

  long nans() {
    return nans;
  }

  @Nullable ByteBuffer lowerBound() {
    if (min instanceof String text) {
      return bound(UnicodeUtil.truncateStringMin(text, BOUND_LENGTH));
    }
    return bound(
        min instanceof ByteBuffer bytes ? BinaryUtil.truncateBinaryMin(bytes, BOUND_LENGTH) : min);
  }

  @Nullable ByteBuffer upperBound() {
    if (max instanceof String text) {
      return bound(UnicodeUtil.truncateStringMax(text, BOUND_LENGTH));
    }
    return bound(
        max instanceof ByteBuffer bytes ? BinaryUtil.truncateBinaryMax(bytes, BOUND_LENGTH) : max);
  }

  private @Nullable ByteBuffer bound(@Nullable Object value) {
    return value == null ? null : Conversions.toByteBuffer(column.field().type(), value);
  }

  // Both formats put -0.0 below 0.0, so a bound of zero must take in both.
  private static Object withZero(Object value, double zero) {
    if (value instanceof Float number && number == 0) {
      return (float) zero;
    }
    return value instanceof Double number && number == 0 ? zero : value;
  }

  private byte[] plain(DataType type, Object value) {
    Cells cell = Cells.create(type);
    cell.add(value);
    ByteSink bytes = new ByteSink();
    Encodings.writePlain(bytes, column.leaf(), cell, new int[] {0});
    int prefix = column.leaf().getType() == Type.BYTE_ARRAY ? Integer.BYTES : 0;
    return Arrays.copyOfRange(bytes.array(), prefix, bytes.size());
  }
}
