package dev.tarn.lake.commit;

import dev.tarn.core.table.DeleteMode;
import dev.tarn.lake.deletes.DeletionVectors;
import dev.tarn.lake.deletes.PositionDeletes;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.Workers;
import dev.tarn.lake.parquet.ParquetWriter;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.Head;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.BlobMetadata;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinWriter;
import org.apache.iceberg.puffin.StandardBlobTypes;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.roaringbitmap.RoaringBitmap;

/** Writes deleted positions to new delete files, and leaves them in the cache. */
final class DeleteWriter {
  private final Head head;

  DeleteWriter(Head head) {
    this.head = head;
  }

  /** Positions in one data file. There is at least one. */
  record Target(DataEntry entry, RoaringBitmap positions) {}

  List<DeleteFile> write(List<Target> targets, DeleteMode mode) {
    if (targets.isEmpty()) {
      return List.of();
    }
    return switch (mode) {
      case VECTOR -> writeVectors(targets);
      case FILE -> writePositionFiles(targets, DataEntry::location);
      case PARTITION -> writePositionFiles(targets, DataEntry::partition);
    };
  }

  // All the vectors of a commit share one Puffin file, and so one sync.
  private List<DeleteFile> writeVectors(List<Target> targets) {
    String location = head.folder().newDataLocation("-deletes.puffin");
    List<BlobMetadata> blobs = new ArrayList<>();
    PuffinWriter puffin =
        Puffin.write(head.folder().newOutputFile(location)).createdBy("Tarn").build();
    try (puffin) {
      targets.forEach(target -> blobs.add(puffin.write(blob(target))));
    } catch (IOException e) {
      throw Disk.failure("write", location, e);
    }
    List<DeleteFile> vectors = new ArrayList<>();
    for (Target target : targets) {
      BlobMetadata blob = blobs.get(vectors.size());
      vectors.add(
          cached(
              describe(target.entry(), location, puffin.fileSize())
                  .withFormat(FileFormat.PUFFIN)
                  .withReferencedDataFile(target.entry().location())
                  .withContentOffset(blob.offset())
                  .withContentSizeInBytes(blob.length())
                  .withRecordCount(target.positions().getLongCardinality()),
              List.of(target)));
    }
    return vectors;
  }

  private static Blob blob(Target target) {
    return new Blob(
        StandardBlobTypes.DV_V1,
        List.of(MetadataColumns.ROW_POSITION.fieldId()),
        -1,
        -1,
        DeletionVectors.serialize(target.positions()),
        null,
        Map.of(
            "referenced-data-file", target.entry().location(),
            "cardinality", Long.toString(target.positions().getLongCardinality())));
  }

  private List<DeleteFile> writePositionFiles(List<Target> targets, Function<DataEntry, ?> scope) {
    // Iceberg wants a file's rows in the order of their locations, then of their positions.
    Map<Object, List<Target>> groups =
        targets.stream()
            .sorted(Comparator.comparing(target -> target.entry().location()))
            .collect(Collectors.groupingBy(target -> scope.apply(target.entry())));
    List<DeleteFile> files = Collections.synchronizedList(new ArrayList<>());
    Workers.forEach(List.copyOf(groups.values()), group -> files.add(writePositionFile(group)));
    return files;
  }

  private DeleteFile writePositionFile(List<Target> targets) {
    String location = head.folder().newDataLocation("-deletes.parquet");
    ParquetWriter parquet =
        new ParquetWriter(head.folder().resolve(location), PositionDeletes.FIELDS);
    for (Target target : targets) {
      PositionDeletes.write(parquet, target.entry().location(), target.positions());
    }
    parquet.finish();
    head.folder().keep(location);
    DataEntry first = targets.get(0).entry();
    FileMetadata.Builder file =
        describe(first, location, parquet.length()).withFormat(FileFormat.PARQUET);
    if (targets.size() > 1) {
      return cached(file.withRecordCount(parquet.rowCount()), targets);
    }
    // Newer planners go by the referenced file, and older ones by equal bounds.
    Map<Integer, ByteBuffer> bound =
        Map.of(
            MetadataColumns.DELETE_FILE_PATH.fieldId(),
            Conversions.toByteBuffer(Types.StringType.get(), first.location()));
    return cached(
        file.withReferencedDataFile(first.location())
            .withMetrics(new Metrics(parquet.rowCount(), null, null, null, null, bound, bound)),
        targets);
  }

  private FileMetadata.Builder describe(DataEntry entry, String location, long length) {
    PartitionSpec spec = head.metadata().spec(entry.partition().specId());
    return FileMetadata.deleteFileBuilder(spec)
        .ofPositionDeletes()
        .withPath(location)
        .withPartition(entry.partition().toStruct(spec))
        .withFileSizeInBytes(length);
  }

  private DeleteFile cached(FileMetadata.Builder builder, List<Target> targets) {
    DeleteFile file = builder.build();
    head.warehouse()
        .deletes()
        .put(
            file,
            targets.stream()
                .collect(Collectors.toMap(t -> t.entry().location(), Target::positions)));
    return file;
  }
}
