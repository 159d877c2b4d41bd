package dev.tarn.kudu.read;

import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.ScanPart.Remote;
import dev.tarn.core.table.Column;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.kudu.client.KuduPredicate;
import org.jspecify.annotations.Nullable;

/** The rows of a version that may match a filter. */
final class FilteredRows implements Remote {
  private final KuduVersion version;
  private final Filter filter;
  private final Counts counts;

  FilteredRows(KuduVersion version, Filter filter, Counts counts) {
    this.version = version;
    this.filter = filter;
    this.counts = counts;
  }

  @Override
  public Object identity() {
    return List.of(version.identity(), filter);
  }

  @Override
  public boolean recurs() {
    return version.recurs();
  }

  @Override
  public long rowCount() {
    return counts.get(
        identity(),
        () -> version.rowsByTablet(predicates()).values().stream().mapToLong(rows -> rows).sum());
  }

  @Override
  public int tabletCount() {
    return (int)
        counts.get(
            List.of("tablets", identity()),
            () -> TabletScan.tabletCount(version.snapshot(), predicates()));
  }

  @Override
  public Pass open(List<Column> columns) {
    TabletScan scan = TabletScan.of(version.snapshot(), columns, predicates());
    return new Pass() {
      private long rows;

      @Override
      public @Nullable List<FieldVector> next() {
        Block block = scan.next();
        if (block == null) {
          version.snapshot().checkTablets();
          counts.put(identity(), rows);
          return null;
        }
        rows += block.rowCount();
        return block.vectors();
      }

      @Override
      public void close() {
        scan.close();
      }
    };
  }

  private List<KuduPredicate> predicates() {
    return Predicates.of(version.snapshot(), filter);
  }
}
