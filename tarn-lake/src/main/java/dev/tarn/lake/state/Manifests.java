package dev.tarn.lake.state;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.core.scan.FileOrigin;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.layout.Partition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;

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
      return files;
    } catch (IOException e) {
      throw Disk.failure("read", folder.locate(manifest.path()), e);
    }
  }
}
