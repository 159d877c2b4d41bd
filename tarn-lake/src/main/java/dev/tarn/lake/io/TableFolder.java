package dev.tarn.lake.io;

import dev.tarn.core.scan.FileOrigin;
import dev.tarn.core.table.TableName;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/**
 * The files of one table. Its log and lock are always local; the rest lies at its location.
 *
 * <p>Iceberg's metadata holds absolute locations. The folder's name is unique, so a location that
 * passes through that name is taken to mean this folder, wherever it is now. A copy of a warehouse
 * therefore never reads or removes the files of the original.
 */
public final class TableFolder implements FileIO {
  private static final String OWN_PREFIX = "tarn-";
  private static final int LABEL_LENGTH = 64;
  // Other engines end their folders' names alike, but do not start them with a schema.
  private static final Pattern METADATA_LOCATION =
      Pattern.compile(
          "(.*/((?:\\w*\\.[\\w.]*|\\w{64})-[0-9a-f]{32}))/metadata/[^/]+", Pattern.DOTALL);

  private final transient WarehouseFiles files;
  private final String name;
  private final String location;
  private final Path local;

  /** The table whose files are known to lie at a location. */
  private TableFolder(WarehouseFiles files, String name, String location) {
    this.files = files;
    this.name = name;
    this.location = location;
    this.local = files.tables().resolve(name);
  }

  /** Makes the folder of a new table. */
  public static TableFolder create(WarehouseFiles files, TableName table) {
    String label = (table.schema() + "." + table.name()).replaceAll("[^\\w.]", "_");
    String name =
        label.substring(0, Math.min(label.length(), LABEL_LENGTH))
            + "-"
            + UUID.randomUUID().toString().replace("-", "");
    String parent =
        Objects.requireNonNullElse(files.address().location(), files.tables().toString());
    TableFolder folder = new TableFolder(files, name, parent + "/" + name);
    folder.prepare();
    return folder;
  }

  /** The folder that holds a metadata file, if Tarn made that folder. */
  public static Optional<TableFolder> of(WarehouseFiles files, String metadataLocation) {
    Matcher matcher = METADATA_LOCATION.matcher(metadataLocation);
    if (!matcher.matches()) {
      return Optional.empty();
    }
    String name = matcher.group(2);
    String location = matcher.group(1);
    if (!Locations.isRemote(location)) {
      Path here = files.tables().resolve(name);
      boolean isHere = Files.isDirectory(here.resolve("metadata"));
      // A table that was made below storage.location stays there, whatever the setting is now.
      boolean moves =
          !files.address().sharedCatalog()
              && location.endsWith("/tables/" + name)
              && files.address().location() == null;
      location = (isHere || moves ? here : Locations.path(location)).toString();
    }
    return Optional.of(new TableFolder(files, name, location));
  }

  /** Reaches files by their own locations, for a table that is not Tarn's. */
  public static TableFolder anywhere(WarehouseFiles files) {
    return new TableFolder(files, "no table", "");
  }

  /** Whether Tarn, and not another engine, wrote a data or delete file. */
  public static boolean isOwn(String location) {
    return location.startsWith(OWN_PREFIX, location.lastIndexOf('/') + 1);
  }

  public String name() {
    return name;
  }

  public String location() {
    return location;
  }

  public String data() {
    return location + "/data";
  }

  public String metadata() {
    return location + "/metadata";
  }

  // Other engines' removal of orphan files spares names that start with an underscore.
  public Path log() {
    return local.resolve("_log");
  }

  public Path writerLock() {
    return local.resolve("_writer.lock");
  }

  /** Whether the table's files lie elsewhere than its log and lock. */
  public boolean isApart() {
    return !location.equals(local.toString());
  }

  /**
   * Makes the folders that a writer needs. Archives drop empty ones, and a new machine has none.
   */
  public void prepare() {
    Disk.createFolder(log());
    if (!Locations.isRemote(location)) {
      Disk.createFolder(Path.of(data()));
      Disk.createFolder(Path.of(metadata()));
    }
  }

  public String newDataLocation(String suffix) {
    return data() + "/" + OWN_PREFIX + UUID.randomUUID() + suffix;
  }

  /** Where the file that the metadata names lies now, in one spelling. */
  public String locate(String stored) {
    int at = location.isEmpty() ? -1 : stored.lastIndexOf("/" + name + "/");
    String moved = at >= 0 ? location + stored.substring(at + name.length() + 1) : stored;
    return Locations.isRemote(moved) ? moved : Locations.path(moved).normalize().toString();
  }

  /** Whether a location that {@link #locate} gave lies within the folder. */
  public boolean contains(String located) {
    return located.startsWith(location + "/") && !located.contains("/../");
  }

  /** The file itself, or the place of its local copy, which exists only while it is held. */
  public Path resolve(String stored) {
    return files.path(locate(stored));
  }

  /** Keeps a file at the path that {@link #resolve} gives. */
  public FileOrigin origin(ContentFile<?> file, Map<Integer, @Nullable Object> values) {
    return files.origin(new ScannedFile(locate(file.location()), file.fileSizeInBytes(), values));
  }

  /** Stores a new file that was written and synced at the path that {@link #resolve} gives. */
  public void keep(String stored) {
    files.keep(locate(stored));
  }

  /** The file's size, or 0 if there is none. */
  public long length(String stored) {
    return files.length(locate(stored));
  }

  /** Makes the names in {@link #data} or {@link #metadata} durable. */
  public void sync(String folder) {
    if (!Locations.isRemote(folder)) {
      Disk.syncFolder(Path.of(folder));
    }
  }

  /** The files directly in {@link #data} or {@link #metadata}. */
  public List<FileInfo> list(String folder) {
    return files.list(folder);
  }

  public void deleteFiles(List<String> stored) {
    files.delete(stored.stream().map(this::locate).toList());
  }

  /** Removes the table's files, its log and its lock. */
  public void deleteAll() {
    files.deleteFolder(location);
    Disk.delete(local);
  }

  @Override
  public InputFile newInputFile(String stored) {
    return new WholeInputFile(stored, () -> files.read(locate(stored)));
  }

  @Override
  public OutputFile newOutputFile(String stored) {
    return new SyncedOutputFile(stored, () -> files.write(locate(stored)), newInputFile(stored));
  }

  @Override
  public void deleteFile(String stored) {
    deleteFiles(List.of(stored));
  }
}
