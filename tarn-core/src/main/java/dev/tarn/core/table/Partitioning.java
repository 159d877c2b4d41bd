package dev.tarn.core.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a table's DDL divides its rows. Plain bucketing is set through properties instead.
 *
 * @param hashLevels the hash levels of {@code PARTITION BY}, outermost first
 * @param range the range level of {@code PARTITION BY}
 * @param fields the terms of {@code PARTITIONED BY}
 */
public record Partitioning(
    List<HashLevel> hashLevels, @Nullable RangeLevel range, List<PartitionField> fields) {
  public static final Partitioning NONE = new Partitioning(List.of(), null, List.of());

  public Partitioning {
    hashLevels = List.copyOf(hashLevels);
    fields = List.copyOf(fields);
  }

  /** {@code HASH (columns) PARTITIONS n}. */
  public record HashLevel(List<String> columns, int partitions) {}

  /**
   * {@code RANGE (columns) (partitions)}.
   *
   * @param partitions just {@link RangePartition#UNBOUNDED} where the DDL gives no bounds
   */
  public record RangeLevel(List<String> columns, List<RangePartition> partitions) {}

  /** The rows between two bounds; a missing bound is open. */
  public record RangePartition(@Nullable Bound lower, @Nullable Bound upper) {
    public static final RangePartition UNBOUNDED = new RangePartition(null, null);
  }

  /** One value for each range column. Bounds compare column by column. */
  public record Bound(List<Object> values, boolean inclusive) {}

  /** A term of {@code PARTITIONED BY}. Only {@code TRUNCATE} has a width. */
  public record PartitionField(Transform transform, String column, int width) {}

  /** What a partition field takes from its column. */
  public enum Transform {
    IDENTITY,
    YEAR,
    MONTH,
    DAY,
    HOUR,
    TRUNCATE
  }
}
