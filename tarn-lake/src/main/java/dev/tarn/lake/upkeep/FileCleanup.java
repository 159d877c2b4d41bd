package dev.tarn.lake.upkeep;

import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.log.LogSegment;
import dev.tarn.lake.state.Head;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileInfo;

/** Removes the files of a table that none of its snapshots needs. */
final class FileCleanup {
  // Another engine or machine may be about to commit a file that no snapshot has yet.
  private static final Duration GRACE = Duration.ofDays(3);

  private final Head head;
  private final TableFolder folder;
  private final boolean shared;
  private final Set<String> needed;

  FileCleanup(Head head) {
    this.head = head;
    this.folder = head.folder();
    this.shared = head.warehouse().address().sharedCatalog();
    this.needed = filesOf(head.metadata().snapshots());
  }

  /**
   * Removes what only these snapshots needed. Files outside the table's folder are never Tarn's.
   */
  void removeExpired(List<Snapshot> expired) {
    if (isExpiredSnapshotRead()) {
      return;
    }
    folder.deleteFiles(
        filesOf(expired).stream()
            .filter(file -> !needed.contains(file) && folder.contains(file))
            .toList());
    if (!head.chain().isEmpty()) {
      long oldest = head.chain().get(0).version();
      // A mark goes before its segment, which would otherwise seem to have been lost.
      for (Path segment :
          Disk.list(folder.log()).stream().sorted(Comparator.reverseOrder()).toList()) {
        LogSegment.baseVersion(segment).stream()
            .filter(base -> base < oldest)
            .forEach(unused -> Disk.delete(segment));
      }
    }
  }

  /** Removes what crashes and failed commits have left. The caller holds the table. */
  void removeLeftovers() {
    if (isExpiredSnapshotRead()) {
      return;
    }
    TableMetadata metadata = head.metadata();
    Stream.of(
            Stream.of(metadata.metadataFileLocation()),
            metadata.previousFiles().stream().map(file -> file.file()),
            metadata.statisticsFiles().stream().map(file -> file.path()),
            metadata.partitionStatisticsFiles().stream().map(file -> file.path()))
        .flatMap(Function.identity())
        .forEach(location -> needed.add(folder.locate(location)));
    long old = head.warehouse().now().minus(GRACE).toEpochMilli();
    for (String parent : List.of(folder.data(), folder.metadata())) {
      folder.deleteFiles(
          folder.list(parent).stream()
              .filter(
                  file ->
                      (TableFolder.isOwn(file.location()) && !shared)
                          || file.createdAtMillis() < old)
              .map(FileInfo::location)
              .filter(file -> !needed.contains(folder.locate(file)))
              .toList());
    }
  }

  // A shared catalog cannot check the leases and commit in one step. A reader looks for its
  // snapshot
  // after taking its lease, and this looks for leases after the commit, so one sees the other.
  private boolean isExpiredSnapshotRead() {
    return shared
        && (head.chain().isEmpty()
            || head.warehouse().catalog().retention().lowestLease(folder.name())
                < head.chain().get(0).snapshot().sequenceNumber());
  }

  private Set<String> filesOf(List<Snapshot> snapshots) {
    Set<String> files = new HashSet<>();
    for (Snapshot snapshot : snapshots) {
      files.add(folder.locate(snapshot.manifestListLocation()));
      for (ManifestFile manifest : snapshot.allManifests(folder)) {
        if (files.add(folder.locate(manifest.path()))) {
          head.warehouse()
              .manifests()
              .read(folder, head.metadata(), manifest)
              .forEach(listed -> files.add(folder.locate(listed.file().location())));
        }
      }
    }
    return files;
  }
}
