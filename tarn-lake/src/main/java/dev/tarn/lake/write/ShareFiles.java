package dev.tarn.lake.write;

import dev.tarn.core.share.ShareWriter;
import dev.tarn.lake.layout.Partition;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.TableState;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * What one share has written.
 *
 * @param snapshotId the snapshot that it started from
 * @param removed the positions that it removed, by their files' locations. Several shares may name
 *     one file, and the commit merges them.
 * @param nextOffset of its bucket, in a log table
 */
public record ShareFiles(
    long snapshotId,
    boolean truncated,
    List<DataFile> added,
    Map<String, RoaringBitmap> removed,
    long nextOffset)
    implements ShareWriter.Written {
  /** Files that tasks have written, as the driver knows them. */
  public static List<DataEntry> entries(TableState state, List<DataFile> files) {
    return files.stream()
        .map(
            file ->
                DataEntry.of(
                    state.head().folder(),
                    file,
                    Partition.of(file, state.head().metadata().spec(file.specId()))))
        .toList();
  }
}
