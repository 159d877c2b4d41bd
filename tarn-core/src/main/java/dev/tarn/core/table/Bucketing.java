package dev.tarn.core.table;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Partitioning.PartitionField;
import dev.tarn.core.table.Partitioning.Transform;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How properties spread a table's rows over buckets, under Fluss's names and rules.
 *
 * @param columns the columns that are hashed; empty for the other policies
 */
public record Bucketing(Policy policy, List<String> columns, int buckets) {
  public static final String NUM = "bucket.num";
  public static final String KEY = "bucket.key";
  static final String ASSIGNER = "client.writer.bucket.no-key-assigner";
  static final int MAX_BUCKETS = 4096;

  private static final int DEFAULT_BUCKETS = 4;
  private static final Bucketing NONE = new Bucketing(Policy.NONE, List.of(), 1);

  /** How a row's bucket is chosen. */
  public enum Policy {
    /** The table's partitions alone divide it. */
    NONE,
    HASH,
    /** Each batch goes to one bucket, and the next batch to another. */
    STICKY,
    /** Row by row, in a cycle. */
    ROUND_ROBIN
  }

  static Bucketing of(TableDefinition definition) {
    Map<String, String> properties = definition.properties();
    TableSchema schema = definition.schema();
    int buckets = buckets(properties.get(NUM));
    Policy keyless = assigner(properties.get(ASSIGNER), schema);
    boolean asked = properties.containsKey(NUM) || properties.containsKey(KEY);
    if (asked && !definition.partitioning().hashLevels().isEmpty()) {
      throw new TarnException(
          ErrorCode.INVALID_PROPERTY,
          "'%s' cannot be set on a table with PARTITION BY HASH, whose levels are its buckets:"
              + " use one or the other",
          properties.containsKey(NUM) ? NUM : KEY);
    }
    String key = properties.get(KEY);
    if (key != null) {
      return new Bucketing(Policy.HASH, keyColumns(key, definition), buckets);
    }
    if (!schema.hasPrimaryKey()) {
      return new Bucketing(keyless, List.of(), buckets);
    }
    if (!asked
        && (definition.partitioning().range() != null
            || !definition.partitioning().hashLevels().isEmpty())) {
      return NONE;
    }
    List<String> columns =
        schema.primaryKey().stream().filter(name -> !isPartitionColumn(name, definition)).toList();
    if (columns.isEmpty() && asked && buckets > 1) {
      throw new TarnException(
          ErrorCode.INVALID_PROPERTY,
          "'%s' cannot be %d: every primary key column is a partition column, so nothing is left"
              + " to hash. Leave it out",
          NUM,
          buckets);
    }
    return columns.isEmpty() ? NONE : new Bucketing(Policy.HASH, columns, buckets);
  }

  private static int buckets(@Nullable String value) {
    if (value == null) {
      return DEFAULT_BUCKETS;
    }
    int buckets = value.strip().matches("\\d{1,9}") ? Integer.parseInt(value.strip()) : 0;
    if (buckets < 1 || buckets > MAX_BUCKETS) {
      throw new TarnException(
          ErrorCode.INVALID_PROPERTY,
          "'%s' cannot be '%s': use a whole number from 1 to %d",
          NUM,
          value,
          MAX_BUCKETS);
    }
    return buckets;
  }

  private static Policy assigner(@Nullable String value, TableSchema schema) {
    if (value == null) {
      return Policy.STICKY;
    }
    if (schema.hasPrimaryKey()) {
      throw new TarnException(
          ErrorCode.INVALID_PROPERTY,
          "'%s' = '%s' is for log tables: a table with a primary key always uses hash bucketing."
              + " Leave it out",
          ASSIGNER,
          value);
    }
    return switch (Names.fold(value)) {
      case "sticky" -> Policy.STICKY;
      case "round_robin", "round-robin" -> Policy.ROUND_ROBIN;
      default ->
          throw new TarnException(
              ErrorCode.INVALID_PROPERTY,
              "'%s' cannot be '%s': use 'sticky' or 'round_robin'",
              ASSIGNER,
              value);
    };
  }

  private static List<String> keyColumns(String value, TableDefinition definition) {
    TableSchema schema = definition.schema();
    List<String> columns = new ArrayList<>();
    for (String name : value.split(",", -1)) {
      String column =
          schema
              .find(name.strip())
              .orElseThrow(() -> badKey(name.strip(), "is not a column of the table"))
              .name();
      if (columns.contains(column)) {
        throw badKey(column, "is already in the list");
      }
      if (schema.hasPrimaryKey() && !schema.primaryKey().contains(column)) {
        throw badKey(
            column, "is not in the primary key (" + String.join(", ", schema.primaryKey()) + ")");
      }
      if (isPartitionColumn(column, definition)) {
        throw badKey(column, "is a partition column, with one value in each partition");
      }
      columns.add(column);
    }
    return List.copyOf(columns);
  }

  private static TarnException badKey(String column, String reason) {
    return new TarnException(
        ErrorCode.INVALID_PROPERTY,
        "'%s' names '%s', which %s: choose other columns, with commas between them",
        KEY,
        column,
        reason);
  }

  private static boolean isPartitionColumn(String column, TableDefinition definition) {
    return definition
        .partitioning()
        .fields()
        .contains(new PartitionField(Transform.IDENTITY, column, 0));
  }
}
