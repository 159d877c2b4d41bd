package dev.tarn.lake.commit;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.core.table.DeleteMode;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.lake.definition.MetadataBuilder;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.Json;
import dev.tarn.lake.log.LogSegment;
import dev.tarn.lake.log.LogTail;
import dev.tarn.lake.state.Head;
import dev.tarn.lake.state.Stamp;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.TableState;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;

/**
 * One commit to Iceberg: a stamped snapshot, the state entries and perhaps a new definition, all or
 * nothing. It is never retried on top of another engine's commit, since its positions may be stale.
 */
public final class SnapshotCommit {
  private static final ExecutorService DIRECT = new DirectExecutor();

  private final TableLoader loader;
  private final Head head;
  private final FileChanges files;
  private final Map<String, String> state = new HashMap<>();
  private TableMetadata metadata;
  private DeleteMode deleteMode;

  /** Starts a commit that follows the head and the records logged after it. */
  public SnapshotCommit(TableLoader loader, Head head, LogTail log, FileChanges files) {
    this.loader = loader;
    this.head = head;
    this.files = files;
    this.metadata = head.metadata();
    this.deleteMode = head.shape(metadata.currentSchemaId()).options().writeDeletes();
    state.putAll(log.state());
  }

  public static SnapshotCommit after(TableLoader loader, TableState state, FileChanges files) {
    if (state.head().hasForeignCommit()) {
      throw loader.conflict();
    }
    return new SnapshotCommit(loader, state.head(), state.log(), files);
  }

  /** Gives a new table its version 0, an empty snapshot. */
  public static void first(TableLoader loader, TableDefinition definition) {
    TableMetadata empty =
        MetadataBuilder.create(loader.name(), definition, loader.folder().location());
    Stamp stamp =
        new Stamp(
            new VersionInfo(0, loader.warehouse().now(), "create"), Stamp.Kind.COMMIT, -1, "{}");
    loader.publish(
        null, stage(loader, empty, table -> table.newFastAppend(), stamp, Map.of()), () -> true);
  }

  public SnapshotCommit withState(Map<String, String> entries) {
    state.putAll(entries);
    return this;
  }

  public SnapshotCommit withMetadata(TableMetadata altered) {
    this.metadata = altered;
    return this;
  }

  public SnapshotCommit withDeleteMode(DeleteMode mode) {
    this.deleteMode = mode;
    return this;
  }

  /** Commits a new version. */
  public TableState asVersion(long version, String operation) {
    VersionInfo info = new VersionInfo(version, loader.warehouse().now(), operation);
    return commit(info, Stamp.Kind.COMMIT, this::rowDelta);
  }

  /** Commits the log's last version, which other engines now see for the first time. */
  public TableState asCheckpointOf(VersionInfo info) {
    return commit(info, Stamp.Kind.REWRITE, this::rowDelta);
  }

  /** Commits the same rows as before. */
  @CanIgnoreReturnValue
  public TableState asRewriteOf(VersionInfo info) {
    return commit(info, Stamp.Kind.REWRITE, this::rewrite);
  }

  private TableState commit(
      VersionInfo info,
      Stamp.Kind kind,
      BiFunction<BaseTable, FileChanges.Deletes, SnapshotUpdate<?>> operation) {
    if (info.version() != head.version()) {
      refuseLeftLog(info.version());
    }
    Map<String, String> stateBefore = new HashMap<>();
    state
        .keySet()
        .forEach(key -> stateBefore.put(key, metadata.property(Head.STATE_PREFIX + key, "")));
    Stamp stamp = new Stamp(info, kind, head.snapshotId(), Json.of(stateBefore).toString());
    List<ContentFile<?>> unpublished = new ArrayList<>(files.addedData());
    try {
      FileChanges.Deletes deletes = files.writeDeletes(head, deleteMode);
      unpublished.addAll(deletes.added());
      loader.folder().sync(loader.folder().data());
      boolean empty = files.isEmpty() && deletes.removed().isEmpty();
      TableMetadata next =
          stage(
              loader,
              metadata,
              table -> empty ? table.newFastAppend() : operation.apply(table, deletes),
              stamp,
              state);
      List<ContentFile<?>> written = List.copyOf(unpublished);
      loader.warehouse().logPolicy().checkWritable(loader.name(), head.metadata());
      // If publishing fails, it may yet have happened, so the files must stay.
      unpublished.clear();
      Optional<TableState> published = loader.publish(head, next, () -> true);
      if (published.isEmpty()) {
        unpublished.addAll(written);
      }
      return published.orElseThrow(loader::conflict);
    } catch (UncheckedIOException e) {
      throw Disk.failure("commit to", loader.folder().location(), requireNonNull(e.getCause()));
    } finally {
      discard(unpublished);
    }
  }

  // A log is named for the snapshot that it follows, so this one would be laid over other rows.
  private void refuseLeftLog(long version) {
    Path log = LogSegment.path(loader.folder(), version);
    if (Files.exists(log)) {
      throw new TarnException(
          ErrorCode.DATA_DAMAGED,
          "The catalog's entry for %s is older than its log %s: restore the catalog and the tables"
              + " from the same backup, or give up the later commits by removing the files in that"
              + " folder whose numbers are above %d",
          loader.name(),
          log,
          head.version());
    }
  }

  private void discard(List<ContentFile<?>> unpublished) {
    try {
      loader
          .folder()
          .deleteFiles(unpublished.stream().map(ContentFile::location).distinct().toList());
    } catch (TarnException leftForVacuum) {
      // The failure that led here says more.
    }
  }

  private SnapshotUpdate<?> rowDelta(BaseTable table, FileChanges.Deletes deletes) {
    RowDelta delta = table.newRowDelta();
    if (table.currentSnapshot() != null) {
      delta.validateFromSnapshot(table.currentSnapshot().snapshotId());
    }
    files.addedData().forEach(delta::addRows);
    files.removedData().forEach(delta::removeRows);
    deletes.added().forEach(delta::addDeletes);
    deletes.removed().forEach(delta::removeDeletes);
    return delta;
  }

  private SnapshotUpdate<?> rewrite(BaseTable table, FileChanges.Deletes deletes) {
    RewriteFiles rewrite =
        table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    files.addedData().forEach(rewrite::addFile);
    files.removedData().forEach(rewrite::deleteFile);
    deletes.added().forEach(rewrite::addFile);
    deletes.removed().forEach(rewrite::deleteFile);
    return rewrite;
  }

  private static TableMetadata stage(
      TableLoader loader,
      TableMetadata metadata,
      Function<BaseTable, SnapshotUpdate<?>> operation,
      Stamp stamp,
      Map<String, String> state) {
    StagedOperations staged = new StagedOperations(loader.folder(), metadata);
    SnapshotUpdate<?> update = operation.apply(new BaseTable(staged, loader.id(), report -> {}));
    stamp.toSummary().forEach(update::set);
    update.scanManifestsWith(DIRECT);
    update.writeManifestsWith(DIRECT, 1);
    update.commit();

    Map<String, String> set = new HashMap<>();
    Set<String> removed = new HashSet<>();
    state.forEach(
        (key, value) -> {
          if (value.isEmpty()) {
            removed.add(Head.STATE_PREFIX + key);
          } else {
            set.put(Head.STATE_PREFIX + key, value);
          }
        });
    long snapshotId = staged.current().currentSnapshot().snapshotId();
    set.put(Head.PROPERTY, Head.property(snapshotId, stamp.info().version()));
    return TableMetadata.buildFrom(staged.current())
        .setProperties(set)
        .removeProperties(removed)
        .build();
  }
}
