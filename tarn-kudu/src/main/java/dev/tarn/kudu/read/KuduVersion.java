package dev.tarn.kudu.read;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.kudu.catalog.TableEntry;
import dev.tarn.kudu.schema.Partitions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.apache.kudu.client.KuduPredicate;
import org.apache.kudu.client.KuduTableStatistics;
import org.apache.kudu.client.LocatedTablet;
import org.apache.kudu.client.Partition;
import org.jspecify.annotations.Nullable;

/** A version of a table in Kudu. The cluster is not asked until something is read. */
final class KuduVersion implements TableVersion {
  // The master's figure lags by seconds, which matters only where counting is cheap anyway.
  private static final long TRUSTED_ESTIMATE = 1_000_000;

  private final long number;
  private final TableEntry entry;
  private final Map<String, String> state;
  private final Supplier<KuduSnapshot> opener;
  private final Counts counts;
  private @Nullable KuduSnapshot snapshot;

  KuduVersion(
      long number,
      TableEntry entry,
      Map<String, String> state,
      Supplier<KuduSnapshot> opener,
      Counts counts) {
    this.number = number;
    this.entry = entry;
    this.state = state;
    this.opener = opener;
    this.counts = counts;
  }

  @Override
  public long number() {
    return number;
  }

  @Override
  public TableDefinition definition() {
    return entry.definition();
  }

  @Override
  public List<Column> systemColumns() {
    return List.of();
  }

  @Override
  public long rowCount() {
    return scan(Filter.ALL).rowCount();
  }

  @Override
  public long estimatedRowCount() {
    if (entry.isDerived()) {
      return rowCount();
    }
    return counts.get(
        List.of("estimate", identity()),
        () -> {
          long reported = statistics().getLiveRowCount();
          return reported < TRUSTED_ESTIMATE ? rowCount() : reported;
        });
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public Scan scan(Filter filter) {
    return new Scan(List.of(new FilteredRows(this, filter, counts)), entry.seen().tablets().size());
  }

  @Override
  public Optional<Changes> changesSince(long earlier) {
    if (earlier >= number) {
      return earlier == number ? Optional.of(Changes.NONE) : Optional.empty();
    }
    KuduSnapshot later = snapshot();
    OptionalLong moment = later.momentOf(earlier);
    try {
      return moment.isEmpty()
          ? Optional.empty()
          : Optional.of(ChangeScans.between(later.at(moment.getAsLong()), later));
    } catch (TarnException e) {
      if (e.code() == ErrorCode.VERSION_NOT_FOUND) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public Map<String, String> state() {
    return state;
  }

  /** The tablets. Kudu tells only the whole table's size, which they share by their rows. */
  @Override
  public List<StoredFile> files() {
    KuduSnapshot read = snapshot();
    Map<String, Long> rows = rowsByTablet(List.of());
    long total = rows.values().stream().mapToLong(count -> count).sum();
    counts.put(List.of(identity(), Filter.ALL), total);
    double bytesPerRow = (double) Math.max(0, statistics().getOnDiskSize()) / Math.max(1, total);
    List<StoredFile> files = new ArrayList<>();
    byte[] range = null;
    int bucket = 0;
    for (LocatedTablet tablet : Partitions.byRange(read.tablets())) {
      Partition partition = tablet.getPartition();
      bucket = Arrays.equals(range, partition.getRangeKeyStart()) ? bucket + 1 : 0;
      range = partition.getRangeKeyStart();
      long count = rows.getOrDefault(KuduSnapshot.idOf(tablet), 0L);
      files.add(
          new StoredFile(
              StoredFile.Content.DATA,
              "kudu:" + KuduSnapshot.idOf(tablet),
              Partitions.describe(read.table(), definition(), partition),
              partition.getHashBuckets().isEmpty() ? null : bucket,
              count,
              Math.round(count * bytesPerRow),
              null));
    }
    return files;
  }

  @Override
  public void close() {}

  Object identity() {
    return List.of(entry.id(), number);
  }

  boolean recurs() {
    return entry.isExclusive();
  }

  synchronized KuduSnapshot snapshot() {
    if (snapshot == null) {
      snapshot = opener.get();
      if (!snapshot.mapping().schema().equals(definition().schema())) {
        snapshot = null;
        throw new TarnException(
            ErrorCode.COMMIT_CONFLICT,
            "The columns of %s changed while it was being read: run the statement again",
            entry.name());
      }
    }
    return snapshot;
  }

  Map<String, Long> rowsByTablet(List<KuduPredicate> predicates) {
    Map<String, Long> rows = new HashMap<>();
    try (TabletScan scan = TabletScan.of(snapshot(), List.of(), predicates)) {
      for (Block block = scan.next(); block != null; block = scan.next()) {
        rows.merge(block.tablet(), (long) block.rowCount(), Long::sum);
      }
    }
    snapshot().checkTablets();
    return rows;
  }

  private KuduTableStatistics statistics() {
    KuduSnapshot read = snapshot();
    return read.connection()
        .call("measure " + entry.name(), client -> read.table().getTableStatistics());
  }
}
