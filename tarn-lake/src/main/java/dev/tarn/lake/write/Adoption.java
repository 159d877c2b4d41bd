package dev.tarn.lake.write;

import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.lake.commit.DataWriter;
import dev.tarn.lake.commit.FileChanges;
import dev.tarn.lake.commit.LogClaim;
import dev.tarn.lake.commit.SnapshotCommit;
import dev.tarn.lake.definition.TableShape;
import dev.tarn.lake.index.Address;
import dev.tarn.lake.index.Keys;
import dev.tarn.lake.layout.Layout;
import dev.tarn.lake.log.LogTail;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.FileSet;
import dev.tarn.lake.state.Head;
import dev.tarn.lake.state.TableLoader;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

/**
 * Takes over what other engines have committed, as the table's next version.
 *
 * <p>Readers see only Tarn's own snapshots, so a foreign commit gets its number here, under the
 * writer's lock. It counts as coming before the log, whose records are applied again by key. Where
 * it has left a key twice, the newer row wins, as in an upsert.
 */
final class Adoption {
  private Adoption() {}

  static void run(TableLoader loader, Head head) {
    LogTail log = loader.log();
    TableMetadata metadata = head.metadata();
    FileSet foreign = head.files(metadata.currentSnapshot());
    FileChanges files = new FileChanges(foreign);
    SnapshotCommit commit = new SnapshotCommit(loader, head, log, files);
    boolean lostLog = loader.warehouse().logPolicy().isGivenUp(metadata);
    if (!lostLog && log.isEmpty() && isOnlyCompaction(head)) {
      // Dropping a dangling delete is the most that this snapshot does.
      commit.asRewriteOf(loader.latest().info());
      return;
    }
    TableShape shape = head.shape(metadata.currentSchemaId());
    if (shape.hasKey()) {
      supersededRows(head, foreign, log, shape).forEach(files::delete);
    }
    new DataWriter(loader.folder(), shape, new Layout(shape, metadata.spec()))
        .writeAll(log.rows().as(shape.stored()), log.live().toArray(), Address.LOG)
        .forEach(file -> files.add(file.entry()));
    if (lostLog) {
      LogClaim.giveUpWith(commit, head);
      return;
    }
    VersionInfo last = log.last();
    commit.asVersion((last == null ? head.version() : last.version()) + 1, "external");
  }

  private static Map<String, RoaringBitmap> supersededRows(
      Head head, FileSet files, LogTail log, TableShape shape) {
    long rows = files.data().values().stream().mapToLong(DataEntry::rows).sum();
    try (RowIndex index = new RowIndex(head.warehouse(), shape, rows)) {
      AddressSet removals = new AddressSet();
      index.load(files.data().values(), head::deleted, removals::add);
      for (Rows touched : List.of(log.rows(), log.deletedKeys())) {
        Keys keys = Keys.of(touched.as(shape.key()), 0);
        for (int row = 0; row < keys.size(); row++) {
          long address = index.keys().put(keys, row, Address.NONE);
          if (address != Address.NONE) {
            removals.add(address);
          }
        }
      }
      return removals.byLocation(index);
    }
  }

  private static boolean isOnlyCompaction(Head head) {
    TableMetadata metadata = head.metadata();
    Snapshot snapshot = metadata.currentSnapshot();
    while (snapshot != null
        && snapshot.snapshotId() != head.snapshotId()
        && DataOperations.REPLACE.equals(snapshot.operation())) {
      snapshot = snapshot.parentId() == null ? null : metadata.snapshot(snapshot.parentId());
    }
    return snapshot != null
        && snapshot.snapshotId() == head.snapshotId()
        && snapshot.schemaId() == metadata.currentSchemaId();
  }
}
