package dev.tarn.lake.state;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.layout.Partition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * The files of a snapshot.
 *
 * @param data by location, oldest first
 */
public record FileSet(Map<String, DataEntry> data, List<Manifests.Listed> deletes) {
  /** Refuses files that Tarn cannot read, equality deletes among them. */
  public static FileSet of(TableName table, TableFolder folder, List<Manifests.Listed> files) {
    List<Manifests.Listed> data = new ArrayList<>();
    List<Manifests.Listed> deletes = new ArrayList<>();
    Map<String, List<DeleteFile>> byDataFile = new HashMap<>();
    Map<Partition, List<DeleteFile>> byPartition = new HashMap<>();
    for (Manifests.Listed listed : files) {
      checkFormat(table, listed.file());
      if (listed.file().content() == FileContent.EQUALITY_DELETES) {
        throw refusal(table, listed.file(), "holds equality deletes");
      }
      if (listed.file().content() == FileContent.DATA) {
        data.add(listed);
        continue;
      }
      deletes.add(listed);
      DeleteFile file = (DeleteFile) listed.file();
      String target = ContentFileUtil.referencedDataFileLocation(file);
      (target == null
              ? byPartition.computeIfAbsent(listed.partition(), unused -> new ArrayList<>())
              : byDataFile.computeIfAbsent(target, unused -> new ArrayList<>()))
          .add(file);
    }
    data.sort(Comparator.comparingLong(listed -> listed.file().dataSequenceNumber()));
    Map<String, DataEntry> entries = new LinkedHashMap<>();
    for (Manifests.Listed listed : data) {
      DataFile file = (DataFile) listed.file();
      List<DeleteFile> applying =
          new ArrayList<>(byDataFile.getOrDefault(file.location(), List.of()));
      if (applying.stream().anyMatch(ContentFileUtil::isDV)) {
        // A vector has taken in all of its file's earlier deletes.
        applying.removeIf(delete -> !ContentFileUtil.isDV(delete));
      } else {
        applying.addAll(byPartition.getOrDefault(listed.partition(), List.of()));
        applying.removeIf(delete -> delete.dataSequenceNumber() < file.dataSequenceNumber());
      }
      if (entries.containsKey(file.location())) {
        throw refusal(table, file, "is listed twice");
      }
      entries.put(
          file.location(),
          new DataEntry(
              folder, file, listed.partition(), listed.path(), listed.origin(), applying));
    }
    return new FileSet(entries, deletes);
  }

  public static void checkFormat(TableName table, ContentFile<?> file) {
    if (file.format() != FileFormat.PARQUET && file.format() != FileFormat.PUFFIN) {
      throw refusal(table, file, "is in " + file.format() + " format");
    } else if (file.keyMetadata() != null) {
      throw refusal(table, file, "is encrypted");
    } else if (file.recordCount() > Integer.MAX_VALUE || file.recordCount() < 0) {
      throw refusal(table, file, "has more than 2^31 rows, or no row count");
    }
  }

  private static TarnException refusal(TableName table, ContentFile<?> file, String problem) {
    return new TarnException(
        ErrorCode.UNSUPPORTED_FORMAT,
        "Cannot read %s: another engine added %s, which %s. Rewrite the table's files there, or"
            + " roll that commit back",
        table,
        file.location(),
        problem);
  }
}
