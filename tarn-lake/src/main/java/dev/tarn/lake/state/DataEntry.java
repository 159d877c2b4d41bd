package dev.tarn.lake.state;

import dev.tarn.core.scan.FileOrigin;
import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.lake.deletes.DeleteCache;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.layout.Partition;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * A data file of a snapshot, with the delete files that Iceberg's planner gives it.
 *
 * @param path where the file can be read while its origin holds it
 */
public record DataEntry(
    TableFolder folder,
    DataFile file,
    Partition partition,
    Path path,
    FileOrigin origin,
    List<DeleteFile> deletes) {
  /** A new file, which has no deletes yet. */
  public static DataEntry of(TableFolder folder, DataFile file, Partition partition) {
    return new DataEntry(
        folder,
        file,
        partition,
        folder.resolve(file.location()),
        folder.origin(file, Map.of()),
        List.of());
  }

  public String location() {
    return file.location();
  }

  public long rows() {
    return file.recordCount();
  }

  public ParquetFile without(RoaringBitmap deleted) {
    return new ParquetFile(path, rows(), deleted, origin);
  }

  public ParquetFile only(RoaringBitmap positions) {
    return without(RoaringBitmap.flip(positions, 0L, rows()));
  }

  /** Whether the file is there, and as long as it was written. */
  public boolean isIntact() {
    return folder.length(location()) == file.fileSizeInBytes();
  }

  /** Removes a file that no commit has named. */
  public void discard() {
    folder.deleteFile(location());
  }

  public boolean hasSameDeletes(DataEntry other) {
    return ids().equals(other.ids());
  }

  private Set<DeleteCache.Id> ids() {
    return deletes.stream().map(DeleteCache.Id::of).collect(Collectors.toSet());
  }
}
