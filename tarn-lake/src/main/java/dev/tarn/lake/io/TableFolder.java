package dev.tarn.lake.io;

import dev.tarn.core.table.TableName;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * The files of one table.
 *
 * <p>Iceberg's metadata holds absolute locations. The folder's name is unique, so a location that
 * passes through that name is taken to mean this folder, wherever it is now. A copy of a warehouse
 * therefore never reads or removes the files of the original.
 */
public final class TableFolder implements FileIO {
  private static final String OWN_PREFIX = "tarn-";
  private static final Pattern METADATA_LOCATION =
      Pattern.compile(".*/([\\w.-]*-[0-9a-f]{32})/metadata/[^/]+", Pattern.DOTALL);

  private final String name;
  private final Path root;

  public TableFolder(Path tables, String name) {
    this.name = name;
    this.root = tables.resolve(name);
  }

  /** Makes the folder of a new table. */
  public static TableFolder create(Path tables, TableName table) {
    String label = (table.schema() + "." + table.name()).replaceAll("[^\\w.]", "_");
    TableFolder folder =
        new TableFolder(
            tables,
            label.substring(0, Math.min(label.length(), 64))
                + "-"
                + UUID.randomUUID().toString().replace("-", ""));
    List.of(folder.data(), folder.metadata(), folder.log()).forEach(Disk::createFolder);
    return folder;
  }

  /** The name of the folder that holds a metadata file, if Tarn made that folder. */
  public static Optional<String> nameOf(String metadataLocation) {
    Matcher matcher = METADATA_LOCATION.matcher(metadataLocation);
    return matcher.matches() ? Optional.of(matcher.group(1)) : Optional.empty();
  }

  /** Whether Tarn, and not another engine, wrote a data or delete file. */
  public static boolean isOwn(String location) {
    return location.startsWith(OWN_PREFIX, location.lastIndexOf('/') + 1);
  }

  public String name() {
    return name;
  }

  public Path root() {
    return root;
  }

  public Path data() {
    return root.resolve("data");
  }

  public Path metadata() {
    return root.resolve("metadata");
  }

  // Other engines' removal of orphan files spares names that start with an underscore.
  public Path log() {
    return root.resolve("_log");
  }

  public Path writerLock() {
    return root.resolve("_writer.lock");
  }

  public Path newDataFile(String suffix) {
    return data().resolve(OWN_PREFIX + UUID.randomUUID() + suffix);
  }

  public Path resolve(String location) {
    int at = location.lastIndexOf("/" + name + "/");
    return at >= 0
        ? root.resolve(location.substring(at + name.length() + 2))
        : Path.of(location.replaceFirst("^file:(//)?", ""));
  }

  @Override
  public InputFile newInputFile(String location) {
    return new LocalInputFile(location, resolve(location));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new SyncedOutputFile(location, resolve(location));
  }

  @Override
  public void deleteFile(String location) {
    Disk.delete(resolve(location));
  }
}
