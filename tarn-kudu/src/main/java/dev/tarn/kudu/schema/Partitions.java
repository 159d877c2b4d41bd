package dev.tarn.kudu.schema;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.table.Column;
import dev.tarn.core.table.Derivation;
import dev.tarn.core.table.Partitioning.Bound;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.Ranges;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kudu.Schema;
import org.apache.kudu.client.CreateTableOptions;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.LocatedTablet;
import org.apache.kudu.client.PartialRow;
import org.apache.kudu.client.Partition;
import org.apache.kudu.client.RangePartitionBound;
import org.jspecify.annotations.Nullable;

/** Tarn's partitioning as Kudu's, and back. */
public final class Partitions {
  private Partitions() {}

  /** A range as the client takes it. An open end is a row without values. */
  public record KuduRange(
      PartialRow lower,
      PartialRow upper,
      RangePartitionBound lowerKind,
      RangePartitionBound upperKind) {}

  /**
   * The partitions of a new table. Kudu has one range level, so a segment column leads it. Such a
   * table starts with the partition of segment 0, since Kudu would otherwise make an unbounded one.
   */
  public static CreateTableOptions options(TableDefinition definition, Schema kudu) {
    TableSchema schema = definition.schema();
    Function<Stream<String>, List<String>> stored =
        names -> names.distinct().map(schema::column).map(Mapping::keyName).toList();
    CreateTableOptions options = new CreateTableOptions();
    for (HashLevel level : definition.partitioning().hashLevels()) {
      options.addHashPartitions(stored.apply(level.columns().stream()), level.partitions());
    }
    RangeLevel range = definition.partitioning().range();
    Optional<Column> segment = Derivation.segmentColumn(definition);
    options.setRangePartitionColumns(
        stored.apply(
            Stream.concat(
                segment.stream().map(Column::name),
                range == null ? Stream.empty() : range.columns().stream())));
    List<KuduRange> ranges = new ArrayList<>();
    if (segment.isPresent()) {
      ranges.add(segments(kudu, segment.get(), 0, 0));
    } else if (range != null && !range.partitions().equals(List.of(RangePartition.UNBOUNDED))) {
      range.partitions().forEach(partition -> ranges.add(range(kudu, definition, partition)));
    }
    ranges.forEach(
        r -> options.addRangePartition(r.lower(), r.upper(), r.lowerKind(), r.upperKind()));
    return options;
  }

  public static KuduRange range(Schema kudu, TableDefinition definition, RangePartition range) {
    List<Column> columns = rangeColumns(definition);
    Bound lower = range.lower();
    Bound upper = range.upper();
    return new KuduRange(
        row(kudu, columns, lower),
        row(kudu, columns, upper),
        lower == null || lower.inclusive()
            ? RangePartitionBound.INCLUSIVE_BOUND
            : RangePartitionBound.EXCLUSIVE_BOUND,
        upper != null && upper.inclusive()
            ? RangePartitionBound.INCLUSIVE_BOUND
            : RangePartitionBound.EXCLUSIVE_BOUND);
  }

  /** The range that holds these segments and those between them. */
  public static KuduRange segments(Schema kudu, Column column, long first, long last) {
    PartialRow lower = kudu.newPartialRow();
    PartialRow upper = kudu.newPartialRow();
    lower.addLong(column.name(), first);
    if (last < Long.MAX_VALUE) {
      upper.addLong(column.name(), last + 1);
    }
    return new KuduRange(
        lower, upper, RangePartitionBound.INCLUSIVE_BOUND, RangePartitionBound.EXCLUSIVE_BOUND);
  }

  public static long firstSegment(KuduTable table, Column column, Partition partition) {
    PartialRow start = partition.getDecodedRangeKeyStart(table);
    return start.isSet(column.name()) ? start.getLong(column.name()) : Long.MIN_VALUE;
  }

  public static long lastSegment(KuduTable table, Column column, Partition partition) {
    PartialRow end = partition.getDecodedRangeKeyEnd(table);
    return end.isSet(column.name()) ? end.getLong(column.name()) - 1 : Long.MAX_VALUE;
  }

  /** A tablet's range as users see it, empty in a table without a range level. */
  public static String describe(KuduTable table, TableDefinition definition, Partition partition) {
    Column segment = Derivation.segmentColumn(definition).orElse(null);
    if (segment != null) {
      long first = firstSegment(table, segment, partition);
      long last = lastSegment(table, segment, partition);
      return first == last
          ? segment.name() + " = " + first
          : first + " <= " + segment.name() + " <= " + last;
    }
    RangeLevel level = definition.partitioning().range();
    if (level == null) {
      return "";
    }
    List<Column> columns = rangeColumns(definition);
    Ranges declared = new Ranges(columns, level.partitions());
    RangePartition found = decode(table, columns, partition);
    int index = declared.indexOf(found);
    return declared.describe(index < 0 ? found : level.partitions().get(index));
  }

  /** The tablets in the order of their ranges, and of their buckets within a range. */
  public static List<LocatedTablet> byRange(List<LocatedTablet> tablets) {
    return tablets.stream()
        .sorted(
            Comparator.comparing(
                tablet -> tablet.getPartition().getRangeKeyStart(), Arrays::compareUnsigned))
        .toList();
  }

  static RangePartition decode(KuduTable table, List<Column> columns, Partition partition) {
    Bound lower =
        partition.getRangeKeyStart().length == 0
            ? null
            : bound(partition.getDecodedRangeKeyStart(table), columns, true);
    Bound upper =
        partition.getRangeKeyEnd().length == 0
            ? null
            : bound(partition.getDecodedRangeKeyEnd(table), columns, false);
    return new RangePartition(lower, upper);
  }

  // Kudu keeps "just after this text" as the text and a zero byte.
  private static Bound bound(PartialRow row, List<Column> columns, boolean inclusive) {
    List<Object> values = new ArrayList<>();
    boolean after = false;
    for (Column column : columns) {
      Object value =
          column.type().isTimestamp() ? row.getLong(column.name()) : row.getObject(column.name());
      if (values.size() == columns.size() - 1
          && value instanceof String text
          && text.endsWith("\0")) {
        value = text.substring(0, text.length() - 1);
        after = true;
      }
      values.add(KuduTypes.fromKudu(column.type(), value));
    }
    return new Bound(values, inclusive != after);
  }

  private static List<Column> rangeColumns(TableDefinition definition) {
    return requireNonNull(definition.partitioning().range()).columns().stream()
        .map(definition.schema()::column)
        .toList();
  }

  private static PartialRow row(Schema kudu, List<Column> columns, @Nullable Bound bound) {
    PartialRow row = kudu.newPartialRow();
    if (bound != null) {
      for (int i = 0; i < columns.size(); i++) {
        Column column = columns.get(i);
        row.addObject(column.name(), KuduTypes.toKudu(column.type(), bound.values().get(i)));
      }
    }
    return row;
  }
}
