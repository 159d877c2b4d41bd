package dev.tarn.lake.state;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.FileOrigin;
import dev.tarn.core.store.StoredFile;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.layout.Layout;
import dev.tarn.lake.layout.Partition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * Parsed manifests. Snapshots share most of theirs, so a new snapshot costs only what it changed.
 */
public final class Manifests {
  private static final long MAX_FILES = 100_000;

  private final Cache<Key, List<Listed>> cache =
      Caffeine.newBuilder()
          .maximumWeight(MAX_FILES)
          .weigher((Key unused, List<Listed> files) -> 1 + files.size())
          .executor(Runnable::run)
          .build();

  /** A data or delete file that a manifest lists as live. */
  public record Listed(ContentFile<?> file, Partition partition, Path path, FileOrigin origin) {}

  // Partition values are read as the current schema's types.
  private record Key(String location, int schemaId) {}

  /** Every file of a snapshot. */
  public List<Listed> readAll(TableFolder folder, TableMetadata metadata, Snapshot snapshot) {
    try {
      return snapshot.allManifests(folder).stream()
          .flatMap(manifest -> read(folder, metadata, manifest).stream())
          .toList();
    } catch (TarnException e) {
      throw e;
    } catch (RuntimeException e) {
      throw damaged(folder.locate(String.valueOf(snapshot.manifestListLocation())), e);
    }
  }

  public List<Listed> read(TableFolder folder, TableMetadata metadata, ManifestFile manifest) {
    if (!manifest.hasAddedFiles() && !manifest.hasExistingFiles()) {
      return List.of();
    }
    return cache.get(
        new Key(manifest.path(), metadata.currentSchemaId()),
        unused -> parse(folder, metadata, manifest));
  }

  private static List<Listed> parse(
      TableFolder folder, TableMetadata metadata, ManifestFile manifest) {
    PartitionSpec spec = metadata.spec(manifest.partitionSpecId());
    try (ManifestReader<? extends ContentFile<?>> reader =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, folder, metadata.specsById())
            : ManifestFiles.readDeleteManifest(manifest, folder, metadata.specsById())) {
      List<Listed> files = new ArrayList<>();
      for (ContentFile<?> file : reader) {
        files.add(
            new Listed(
                file,
                Partition.of(file, spec),
                folder.resolve(file.location()),
                folder.origin(file, Map.of())));
      }
      // A manifest that was cut off between two blocks just seems to end.
      if (manifest.addedFilesCount() != null
          && manifest.existingFilesCount() != null
          && files.size() != manifest.addedFilesCount() + manifest.existingFilesCount()) {
        throw new IOException(
            "it lists " + files.size() + " files, which is not what its snapshot says");
      }
      return files;
    } catch (TarnException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw damaged(folder.locate(manifest.path()), e);
    }
  }

  private static TarnException damaged(String location, Exception cause) {
    return new TarnException(
        ErrorCode.DATA_DAMAGED,
        cause,
        "Cannot read the manifest %s (%s): restore it from a backup",
        location,
        cause.getMessage());
  }

  /** A file as users see it. */
  public static StoredFile describe(
      TableFolder folder, Layout layout, ContentFile<?> file, Partition partition) {
    StoredFile.Content content = StoredFile.Content.DATA;
    long bytes = file.fileSizeInBytes();
    String referenced = null;
    if (file instanceof DeleteFile delete && file.content() != FileContent.DATA) {
      referenced = ContentFileUtil.referencedDataFileLocation(delete);
      content =
          file.content() == FileContent.EQUALITY_DELETES
              ? StoredFile.Content.EQUALITY_DELETES
              : StoredFile.Content.POSITION_DELETES;
      if (ContentFileUtil.isDV(delete)) {
        content = StoredFile.Content.DELETION_VECTOR;
        bytes = delete.contentSizeInBytes();
      }
    }
    return new StoredFile(
        content,
        folder.locate(file.location()),
        layout.describe(partition),
        layout.bucket(partition),
        file.recordCount(),
        bytes,
        referenced == null ? null : folder.locate(referenced));
  }
}
