package dev.tarn.lake.state;

import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.core.table.Column;
import dev.tarn.lake.definition.TableShape;
import dev.tarn.lake.layout.Pruner;
import dev.tarn.lake.log.LogTail;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.rows.RowsReader;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.roaringbitmap.RoaringBitmap;

/** A table at one version: a snapshot, and the commits logged after it. Safe for many threads. */
public final class TableState implements FileDiff.End {
  private final Base base;
  private final LogTail log;
  private final Map<String, RoaringBitmap> deletedWithLog = new ConcurrentHashMap<>();
  private final Supplier<Long> rowCount = new Lazy<>(this::countRows);
  private final Supplier<Map<String, String>> state = new Lazy<>(this::mergeState);
  private final Supplier<List<ScanPart>> loggedRows = new Lazy<>(this::readLoggedRows);
  private final Map<Long, Changes> changes = new ConcurrentHashMap<>();
  private final Map<Long, Optional<Instant>> times = new ConcurrentHashMap<>();

  TableState(Base base, LogTail log) {
    this.base = base;
    this.log = log;
  }

  public Base base() {
    return base;
  }

  public Head head() {
    return base.head();
  }

  public LogTail log() {
    return log;
  }

  public TableShape shape() {
    return base.shape();
  }

  public VersionInfo info() {
    return Objects.requireNonNullElse(log.last(), base.stamp().info());
  }

  public long version() {
    return info().version();
  }

  public Collection<DataEntry> dataFiles() {
    return base.files().data().values();
  }

  @Override
  public Map<String, DataEntry> data() {
    return base.files().data();
  }

  public long rowCount() {
    return rowCount.get();
  }

  /** The state entries, the store's own among them. */
  public Map<String, String> state() {
    return state.get();
  }

  /** Whether every row lies at the same address in the other state. */
  public boolean hasSameRows(TableState other) {
    return base.snapshot().snapshotId() == other.base.snapshot().snapshotId()
        && version() == other.version();
  }

  /** The positions that are gone from a data file, through delete files or the log. */
  @Override
  public RoaringBitmap deleted(DataEntry entry) {
    RoaringBitmap logged = log.removedFromFiles().get(entry.location());
    return logged == null
        ? head().deleted(entry)
        : deletedWithLog.computeIfAbsent(
            entry.location(), unused -> RoaringBitmap.or(head().deleted(entry), logged));
  }

  public Scan scan(Filter filter) {
    Pruner pruner =
        filter.equals(Filter.ALL) ? null : new Pruner(filter, shape().schema(), base::layout);
    List<ScanPart> parts = new ArrayList<>();
    for (DataEntry entry : dataFiles()) {
      if (pruner == null || pruner.mayMatch(entry.file(), entry.partition())) {
        ParquetFile file = entry.without(deleted(entry));
        if (file.rowCount() > 0) {
          parts.add(file);
        }
      }
    }
    if (!filter.equals(Filter.NONE)) {
      parts.addAll(loggedRows.get());
    }
    return new Scan(parts, dataFiles().size());
  }

  /** Some logged rows as the part of a scan, in the given columns; no part for no rows. */
  public List<ScanPart> logged(RoaringBitmap positions, List<Column> columns) {
    if (positions.isEmpty()) {
      return List.of();
    }
    Rows rows = log.rows();
    return List.of(
        new ScanPart.Batches(
            positions.getLongCardinality(),
            new LoggedRows(base.logPath(), positions, columns),
            () -> new RowsReader(rows.as(columns), positions.toArray())));
  }

  /** Remembers what {@link ChangeWalk} found, since each query on a stale view asks again. */
  Map<Long, Changes> knownChanges() {
    return changes;
  }

  /** Remembers when earlier versions were committed, for the same reason. */
  Map<Long, Optional<Instant>> knownTimes() {
    return times;
  }

  private List<ScanPart> readLoggedRows() {
    return logged(log.live(), shape().stored());
  }

  private long countRows() {
    long rows = log.live().getLongCardinality();
    for (DataEntry entry : dataFiles()) {
      rows += entry.rows() - deleted(entry).getLongCardinality();
    }
    return rows;
  }

  private Map<String, String> mergeState() {
    Map<String, String> merged = new HashMap<>(base.state());
    merged.putAll(log.state());
    merged.values().removeIf(String::isEmpty);
    return Collections.unmodifiableMap(merged);
  }

  private record LoggedRows(Path segment, RoaringBitmap positions, List<Column> columns) {}
}
