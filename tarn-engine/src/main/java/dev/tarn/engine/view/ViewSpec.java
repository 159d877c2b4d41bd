package dev.tarn.engine.view;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Ddl;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What {@code CREATE ANALYTICAL VIEW} says.
 *
 * @param primaryKey empty if it is left out
 * @param hashLevels a level without columns hashes the key
 * @param rangeColumns null without a range level; empty for one on the key
 */
public record ViewSpec(
    TableName name,
    List<String> primaryKey,
    List<HashLevel> hashLevels,
    @Nullable List<String> rangeColumns,
    @Nullable String sequenceColumn,
    @Nullable Long stepSize,
    Storage storage,
    Map<String, String> properties,
    String query) {
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  long step() {
    return stepSize == null ? MICROS_PER_DAY : stepSize;
  }

  /** The statement that would create the same view. */
  String statement() {
    StringJoiner lines = new StringJoiner("\n  ").add("CREATE ANALYTICAL VIEW " + Ddl.name(name));
    if (!primaryKey.isEmpty()) {
      lines.add("PRIMARY KEY " + Ddl.names(primaryKey));
    }
    List<String> levels = new ArrayList<>();
    for (HashLevel level : hashLevels) {
      levels.add(
          level.columns().isEmpty() ? "HASH PARTITIONS " + level.partitions() : Ddl.hash(level));
    }
    if (rangeColumns != null) {
      levels.add(rangeColumns.isEmpty() ? "RANGE" : "RANGE " + Ddl.names(rangeColumns));
    }
    if (!levels.isEmpty()) {
      lines.add("PARTITION BY " + String.join(", ", levels));
    }
    if (sequenceColumn != null) {
      lines.add("SEQUENCE COLUMN " + Ddl.name(sequenceColumn) + " STEP SIZE " + step());
    }
    if (storage != Storage.ICEBERG) {
      lines.add("STORED AS " + storage);
    }
    if (!properties.isEmpty()) {
      lines.add(Ddl.properties(properties));
    }
    return lines.add("AS " + query.strip()).toString();
  }

  TarnException refusal(String reason) {
    return new TarnException(
        ErrorCode.INVALID_VIEW, "Cannot create analytical view %s: %s", name, reason);
  }
}
