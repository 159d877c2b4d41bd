package dev.tarn.lake.upkeep;

import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.log.LogSegment;
import dev.tarn.lake.state.Head;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Removes the files of a table that none of its snapshots needs. */
final class FileCleanup {
  // Another engine may be about to commit a file that no snapshot has yet.
  private static final Duration FOREIGN_GRACE = Duration.ofDays(3);

  private final Head head;
  private final TableFolder folder;
  private final Set<Path> needed;

  FileCleanup(Head head) {
    this.head = head;
    this.folder = head.folder();
    this.needed = filesOf(head.metadata().snapshots());
  }

  /**
   * Removes what only these snapshots needed. Files outside the table's folder are never Tarn's.
   */
  void removeExpired(List<Snapshot> expired) {
    filesOf(expired).stream()
        .filter(file -> !needed.contains(file) && file.normalize().startsWith(folder.root()))
        .forEach(Disk::delete);
    if (!head.chain().isEmpty()) {
      long oldest = head.chain().get(0).version();
      for (Path segment : Disk.list(folder.log())) {
        LogSegment.baseVersion(segment).stream()
            .filter(base -> base < oldest)
            .forEach(unused -> Disk.delete(segment));
      }
    }
  }

  /** Removes what crashes and failed commits have left. The caller holds the table. */
  void removeLeftovers() {
    TableMetadata metadata = head.metadata();
    Stream.of(
            Stream.of(metadata.metadataFileLocation()),
            metadata.previousFiles().stream().map(file -> file.file()),
            metadata.statisticsFiles().stream().map(file -> file.path()),
            metadata.partitionStatisticsFiles().stream().map(file -> file.path()))
        .flatMap(Function.identity())
        .forEach(location -> needed.add(folder.resolve(location)));
    long old = head.warehouse().now().minus(FOREIGN_GRACE).toEpochMilli();
    for (Path parent : List.of(folder.data(), folder.metadata())) {
      Disk.list(parent).stream()
          .filter(file -> !needed.contains(file) && Files.isRegularFile(file))
          .filter(file -> TableFolder.isOwn(file.toString()) || file.toFile().lastModified() < old)
          .forEach(Disk::delete);
    }
  }

  private Set<Path> filesOf(List<Snapshot> snapshots) {
    Set<Path> files = new HashSet<>();
    for (Snapshot snapshot : snapshots) {
      files.add(folder.resolve(snapshot.manifestListLocation()));
      for (ManifestFile manifest : snapshot.allManifests(folder)) {
        if (files.add(folder.resolve(manifest.path()))) {
          head.warehouse()
              .manifests()
              .read(folder, head.metadata(), manifest)
              .forEach(listed -> files.add(listed.path()));
        }
      }
    }
    return files;
  }
}
