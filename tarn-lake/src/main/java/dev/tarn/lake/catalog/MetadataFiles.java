package dev.tarn.lake.catalog;

import dev.tarn.core.error.TarnException;
import dev.tarn.lake.io.TableFolder;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.jspecify.annotations.Nullable;

/** Writes a table's metadata files, for the catalogs that keep only a pointer to one. */
public final class MetadataFiles {
  private static final Pattern NUMBERED = Pattern.compile("/(\\d{1,9})-[^/]*$");

  private MetadataFiles() {}

  /** Writes the file that follows {@code base}, durably, and returns the metadata as stored. */
  public static TableMetadata write(
      TableFolder folder, @Nullable TableMetadata base, TableMetadata next) {
    Matcher number = NUMBERED.matcher(base == null ? "" : base.metadataFileLocation());
    String location =
        String.format(
            Locale.ROOT,
            "%s/%05d-%s.metadata.json",
            folder.metadata(),
            number.find() ? Integer.parseInt(number.group(1)) + 1 : 0,
            UUID.randomUUID());
    TableMetadataParser.overwrite(next, folder.newOutputFile(location));
    folder.sync(folder.metadata());
    return TableMetadata.buildFrom(next).withMetadataLocation(location).discardChanges().build();
  }

  /** Removes the files that a commit has pushed out of the table's list of earlier ones. */
  static void removeOld(TableFolder folder, TableMetadata base, TableMetadata next) {
    try {
      folder.deleteFiles(
          base.previousFiles().stream()
              .filter(file -> !next.previousFiles().contains(file))
              .map(file -> file.file())
              .toList());
    } catch (TarnException leftForVacuum) {
      // The commit stands, and must not be reported as failed.
    }
  }
}
