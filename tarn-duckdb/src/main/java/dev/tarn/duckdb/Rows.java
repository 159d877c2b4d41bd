package dev.tarn.duckdb;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A result that is read once, row by row. A failure half way is thrown, never passed over. */
public interface Rows extends AutoCloseable {
  List<ResultColumn> columns();

  boolean next();

  /**
   * A cell of the current row, counting from 0: null, {@code Boolean}, a {@code Number} ({@code
   * BigInteger} and {@code BigDecimal} too), {@code String}, {@code byte[]}, {@code UUID}, {@code
   * LocalDate}, {@code LocalTime}, {@code OffsetTime}, {@code LocalDateTime}, {@code
   * OffsetDateTime}, a {@code List} of these, or a {@code Map} for a struct or a map. JSON,
   * intervals, infinite dates and all else are text.
   */
  @Nullable Object value(int column);

  @Override
  void close();
}
