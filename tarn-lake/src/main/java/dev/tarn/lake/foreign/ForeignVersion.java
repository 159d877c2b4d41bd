package dev.tarn.lake.foreign;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.lake.layout.Pruner;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.FileDiff;
import dev.tarn.lake.state.Manifests;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** One snapshot of another engine's table, or the table before it had any. */
record ForeignVersion(ForeignHead head, @Nullable Snapshot snapshot, ForeignShape shape)
    implements TableVersion {
  @Override
  public long number() {
    return ForeignHead.version(snapshot);
  }

  @Override
  public String mark(long version) {
    return head.snapshot(version).map(found -> Long.toString(found.snapshotId())).orElse("");
  }

  @Override
  public TableDefinition definition() {
    return shape.definition();
  }

  @Override
  public List<Column> systemColumns() {
    return List.of();
  }

  @Override
  public long rowCount() {
    List<Manifests.Listed> listed = head.listed(snapshot);
    return listed.stream().allMatch(each -> each.file().content() == FileContent.DATA)
        ? estimatedRowCount()
        : live(Filter.ALL).rowCount();
  }

  // Equality deletes are left out, since they may match any number of rows.
  @Override
  public long estimatedRowCount() {
    long rows = 0;
    for (Manifests.Listed listed : head.listed(snapshot)) {
      FileContent content = listed.file().content();
      if (content != FileContent.EQUALITY_DELETES) {
        rows += (content == FileContent.DATA ? 1 : -1) * listed.file().recordCount();
      }
    }
    return Math.max(0, rows);
  }

  @Override
  public Scan scan(Filter filter) {
    checkNames();
    return live(filter);
  }

  private Scan live(Filter filter) {
    ForeignFiles files = head.files(snapshot);
    Pruner pruner = shape.pruner(filter);
    List<DataEntry> wanted =
        files.data().values().stream()
            .filter(entry -> pruner.mayMatch(entry.file(), entry.partition()))
            .toList();
    files.prepare(wanted);
    return new Scan(
        wanted.stream()
            .<ScanPart>map(entry -> entry.without(files.deleted(entry)))
            .filter(part -> part.rowCount() > 0)
            .toList(),
        files.data().size());
  }

  @Override
  public Optional<Changes> changesSince(long earlier) {
    checkNames();
    Snapshot from = head.snapshot(earlier).orElse(null);
    if (from == null && earlier != ForeignHead.EMPTY_VERSION) {
      return Optional.empty();
    }
    FileDiff diff = new FileDiff();
    Snapshot start = from;
    for (Snapshot rewrite : rewritesSince(from)) {
      compare(diff, start, head.metadata().snapshot(rewrite.parentId()));
      start = rewrite;
    }
    compare(diff, start, snapshot);
    int total = head.files(snapshot).data().size();
    return Optional.of(new Changes(new Scan(diff.added(), total), new Scan(diff.removed(), total)));
  }

  /**
   * The compactions on the way here, oldest first, whose moved rows are no changes. Any two
   * snapshots can be compared, so there are just none to step over where the way is not known.
   */
  private List<Snapshot> rewritesSince(@Nullable Snapshot from) {
    List<Snapshot> rewrites = new ArrayList<>();
    Snapshot at = snapshot;
    while (at != null && !at.equals(from)) {
      Snapshot parent = at.parentId() == null ? null : head.metadata().snapshot(at.parentId());
      if (parent != null && DataOperations.REPLACE.equals(at.operation())) {
        rewrites.add(0, at);
      }
      at = parent;
    }
    return at == null ? List.of() : rewrites;
  }

  private void compare(FileDiff diff, @Nullable Snapshot from, @Nullable Snapshot to) {
    if (ForeignHead.version(from) == ForeignHead.version(to)) {
      return;
    }
    ForeignFiles earlier = head.files(from);
    ForeignFiles later = head.files(to);
    earlier.prepare(differing(earlier, later));
    later.prepare(differing(later, earlier));
    diff.add(earlier, later, (old, entry) -> !earlier.hasSameDeletes(old, later, entry));
  }

  private static List<DataEntry> differing(ForeignFiles files, ForeignFiles other) {
    return files.data().values().stream()
        .filter(
            entry -> {
              DataEntry there = other.data().get(entry.location());
              return there == null || !files.hasSameDeletes(entry, other, there);
            })
        .toList();
  }

  private void checkNames() {
    Set<String> names = new HashSet<>();
    for (Column column : definition().schema().columns()) {
      if (!names.add(Names.fold(column.name()))) {
        throw new TarnException(
            ErrorCode.UNSUPPORTED_FORMAT,
            "Cannot read %s: two of its columns are called %s, but for letter case. Rename one in the"
                + " engine that owns it",
            head.name(),
            column.name());
      }
    }
  }

  @Override
  public Map<String, String> state() {
    return Map.of();
  }

  @Override
  public List<StoredFile> files() {
    return head.listed(snapshot).stream()
        .map(
            listed ->
                Manifests.describe(
                    head.folder(),
                    shape.layout(listed.partition().specId()),
                    listed.file(),
                    listed.partition()))
        .toList();
  }

  @Override
  public void close() {}
}
