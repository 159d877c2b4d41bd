package dev.tarn.lake.state;

import static java.util.stream.Collectors.toSet;

import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.lake.deletes.DeleteCache;
import dev.tarn.lake.layout.Partition;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;

/** A data file of a snapshot, with the delete files that Iceberg's planner gives it. */
public record DataEntry(DataFile file, Partition partition, Path path, List<DeleteFile> deletes) {
  public String location() {
    return file.location();
  }

  public long rows() {
    return file.recordCount();
  }

  public ParquetFile without(RoaringBitmap deleted) {
    return new ParquetFile(path, rows(), deleted);
  }

  boolean hasSameDeletes(DataEntry other) {
    return ids().equals(other.ids());
  }

  private Set<DeleteCache.Id> ids() {
    return deletes.stream().map(DeleteCache.Id::of).collect(toSet());
  }
}
