package dev.tarn.engine.statement;

import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Partitioning.PartitionField;
import dev.tarn.core.table.Storage;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The clauses that tables and analytical views share. A level without columns uses the whole key.
 */
public record Layout(
    List<String> primaryKey,
    List<HashLevel> hashLevels,
    @Nullable RangeClause range,
    List<PartitionField> fields,
    Storage storage,
    Map<String, String> properties) {

  /** The range level. Where the DDL lists no partitions, it has one without limits. */
  public record RangeClause(List<String> columns, List<Range> partitions) {}

  /** A range partition; a missing limit is open. */
  public record Range(@Nullable Limit lower, @Nullable Limit upper) {}

  /** One expression for each range column. */
  public record Limit(List<String> expressions, boolean inclusive) {}
}
