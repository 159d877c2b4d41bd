package dev.tarn.kudu.write;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.kudu.read.KuduSnapshot;
import dev.tarn.kudu.schema.Partitions;
import dev.tarn.kudu.schema.Partitions.KuduRange;
import dev.tarn.kudu.schema.TableProperties;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.arrow.vector.BigIntVector;
import org.apache.kudu.client.AlterTableOptions;
import org.apache.kudu.client.LocatedTablet;

/** Gives each value of a view's segment column a range partition, before its first row. */
final class Segments {
  // Kudu creates the tablets of one request at once, within one timeout.
  private static final int TABLETS_PER_REQUEST = 64;

  private final KuduSnapshot target;
  private final Column column;
  private final long singles;
  private final NavigableMap<Long, Long> lastByFirst = new TreeMap<>();

  Segments(KuduSnapshot target, Column column) {
    this.target = target;
    this.column = column;
    this.singles = TableProperties.sequencePartitions(target.entry().definition());
    for (LocatedTablet tablet : target.tablets()) {
      lastByFirst.put(
          Partitions.firstSegment(target.table(), column, tablet.getPartition()),
          Partitions.lastSegment(target.table(), column, tablet.getPartition()));
    }
  }

  /** Returns whether it added any partition. */
  boolean cover(ChangeBatch batch) {
    BigIntVector values = (BigIntVector) batch.vector(batch.schema().indexOf(column.name()));
    Set<Long> uncovered = new TreeSet<>();
    for (int row = 0; row < batch.rowCount(); row++) {
      if (!batch.operation(row).usesOnlyKey() && !isCovered(values.get(row))) {
        uncovered.add(values.get(row));
      }
    }
    List<KuduRange> ranges = new ArrayList<>();
    for (long value : uncovered) {
      if (!isCovered(value)) {
        ranges.add(rangeFor(value));
      }
    }
    int buckets =
        target.entry().definition().partitioning().hashLevels().stream()
            .mapToInt(HashLevel::partitions)
            .reduce(1, Math::multiplyExact);
    int step = Math.max(1, TABLETS_PER_REQUEST / buckets);
    for (int from = 0; from < ranges.size(); from += step) {
      AlterTableOptions change = new AlterTableOptions();
      ranges
          .subList(from, Math.min(from + step, ranges.size()))
          .forEach(
              r -> change.addRangePartition(r.lower(), r.upper(), r.lowerKind(), r.upperKind()));
      Alterer.send(target, change);
    }
    return !ranges.isEmpty();
  }

  private boolean isCovered(long value) {
    Map.Entry<Long, Long> below = lastByFirst.floorEntry(value);
    return below != null && value <= below.getValue();
  }

  /** Each tablet costs the cluster memory and heartbeats, so past a limit the partitions widen. */
  private KuduRange rangeFor(long value) {
    long beyond = lastByFirst.size() - singles;
    long mask = beyond < 0 ? 0 : (1L << Math.min(Long.SIZE - 2, 1 + beyond / 2)) - 1;
    Map.Entry<Long, Long> below = lastByFirst.floorEntry(value);
    Long above = lastByFirst.ceilingKey(value);
    long first = Math.max(value & ~mask, below == null ? Long.MIN_VALUE : below.getValue() + 1);
    long last = Math.min(value | mask, above == null ? Long.MAX_VALUE : above - 1);
    lastByFirst.put(first, last);
    return Partitions.segments(target.table().getSchema(), column, first, last);
  }
}
