package dev.tarn.engine.system;

import dev.tarn.core.scan.Filter;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Ddl;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.DataType;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.statement.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** {@code SHOW PARTITIONS}: a row for each bucket of each partition, and one for an empty range. */
public final class PartitionList {
  private static final List<ResultColumn> COLUMNS =
      List.of(
          ResultColumn.of("partition", DataType.STRING),
          ResultColumn.of("bucket", DataType.INT),
          ResultColumn.of("file_count", DataType.BIGINT),
          ResultColumn.of("record_count", DataType.BIGINT),
          ResultColumn.of("size_bytes", DataType.BIGINT));

  private final StatementContext context;

  public PartitionList(StatementContext context) {
    this.context = context;
  }

  public Outcome show(Statement.ShowPartitions show) {
    TableName name = context.resolve(show.name());
    try (TableVersion version = context.stored(name).current()) {
      noticeLoggedRows(name, version);
      Map<String, Map<Integer, List<StoredFile>>> partitions = new LinkedHashMap<>();
      // A cluster lists a tablet for each partition, in order, even for an empty one.
      if (!version.isRemote()) {
        declaredRanges(version.definition())
            .forEach(range -> partitions.put(range, new TreeMap<>()));
      }
      List<StoredFile> files = new ArrayList<>(version.files());
      files.removeIf(file -> file.content() != StoredFile.Content.DATA);
      if (!version.isRemote()) {
        files.sort(Comparator.comparing(StoredFile::partition));
      }
      for (StoredFile file : files) {
        partitions
            .computeIfAbsent(file.partition(), key -> new TreeMap<>())
            .computeIfAbsent(
                Objects.requireNonNullElse(file.bucket(), -1), key -> new ArrayList<>())
            .add(file);
      }
      List<List<@Nullable Object>> rows = new ArrayList<>();
      partitions.forEach(
          (partition, buckets) -> {
            if (buckets.isEmpty()) {
              rows.add(row(partition, List.of()));
            }
            buckets.values().forEach(bucket -> rows.add(row(partition, bucket)));
          });
      return Outcome.of(COLUMNS, rows);
    }
  }

  private void noticeLoggedRows(TableName name, TableVersion version) {
    long logged = version.scan(Filter.ALL).loggedRows();
    if (logged > 0) {
      context.notice(logged + " rows of " + name + " are still in its log: CHECKPOINT files them");
    }
  }

  private static List<String> declaredRanges(TableDefinition table) {
    RangeLevel level = table.partitioning().range();
    if (level == null) {
      return List.of();
    }
    List<DataType> types =
        level.columns().stream().map(c -> table.schema().column(c).type()).toList();
    return level.partitions().stream().map(range -> Ddl.range(types, range)).toList();
  }

  private static List<@Nullable Object> row(String partition, List<StoredFile> files) {
    return Outcome.row(
        partition,
        files.isEmpty() ? null : files.get(0).bucket(),
        (long) files.size(),
        files.stream().mapToLong(StoredFile::recordCount).sum(),
        files.stream().mapToLong(StoredFile::sizeBytes).sum());
  }
}
