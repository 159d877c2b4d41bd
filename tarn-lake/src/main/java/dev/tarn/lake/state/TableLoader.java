package dev.tarn.lake.state;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.log.LogSegment;
import dev.tarn.lake.log.LogTail;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.RuntimeIOException;
import org.jspecify.annotations.Nullable;

/** Follows one table's catalog entry and log, and publishes its metadata. Safe for many threads. */
public final class TableLoader {
  private final TableName name;
  private final TableFolder folder;
  private final Warehouse warehouse;

  // False until a new table's first commit, and no one else knows of it.
  private volatile boolean registered;
  private @Nullable Head head;
  private @Nullable LogSegment segment;
  private @Nullable TableState state;

  private TableLoader(TableName name, TableFolder folder, Warehouse warehouse) {
    this.name = name;
    this.folder = folder;
    this.warehouse = warehouse;
  }

  public static TableLoader ofExisting(TableName name, TableFolder folder, Warehouse warehouse) {
    TableLoader loader = new TableLoader(name, folder, warehouse);
    loader.registered = true;
    return loader;
  }

  /** A table that the catalog lists only after {@link #register}. */
  public static TableLoader ofNew(TableName name, Warehouse warehouse) {
    return new TableLoader(name, TableFolder.create(warehouse.tables(), name), warehouse);
  }

  public TableName name() {
    return name;
  }

  public TableFolder folder() {
    return folder;
  }

  public String id() {
    return folder.name();
  }

  public Warehouse warehouse() {
    return warehouse;
  }

  public boolean isRegistered() {
    return registered;
  }

  /** Whether anything has read the table in this process. */
  public synchronized boolean isLoaded() {
    return head != null;
  }

  public void register() {
    warehouse.catalog().register(name, head().metadata().metadataFileLocation());
    registered = true;
  }

  /** The latest metadata. If it has not changed, this costs one lookup in the catalog. */
  public synchronized Head head() {
    if (!registered) {
      return requireNonNull(head);
    }
    String location = location();
    while (head == null || !location.equals(head.metadata().metadataFileLocation())) {
      try {
        advance(TableMetadataParser.read(folder, location));
      } catch (TarnException | RuntimeIOException e) {
        // A busy writer removes old metadata files, perhaps this one just now.
        if (location.equals(location())) {
          throw e instanceof RuntimeIOException io
              ? Disk.failure("read", folder.resolve(location), requireNonNull(io.getCause()))
              : e;
        }
        location = location();
      }
    }
    return head;
  }

  /**
   * The latest version that Tarn has committed, or empty if another engine has expired its
   * snapshot. If nothing has changed, this adds one look at the log's length to {@link #head}.
   */
  public synchronized Optional<TableState> find() {
    Head latest = head();
    if (latest.chain().isEmpty()) {
      return Optional.empty();
    }
    LogTail log = log(latest);
    Base base = latest.chain().get(latest.chain().size() - 1);
    if (state == null || !state.base().equals(base) || state.log().length() != log.length()) {
      state = new TableState(base, log);
    }
    return Optional.of(state);
  }

  /** The state that was last looked up, however old. */
  synchronized Optional<TableState> lastSeen() {
    return Optional.ofNullable(state);
  }

  public TableState latest() {
    return find().orElseThrow(this::conflict);
  }

  /** The commits logged after the latest head, whether or not its snapshot is still there. */
  public synchronized LogTail log() {
    return log(head());
  }

  private LogTail log(Head latest) {
    if (segment == null) {
      segment = new LogSegment(LogSegment.path(folder, latest.version()));
    }
    return segment.readThrough(Long.MAX_VALUE);
  }

  /**
   * Makes new metadata the table's, unless the catalog has moved on from {@code base} or the guard
   * fails. All the files that it names must have been synced.
   */
  public boolean publish(@Nullable TableMetadata base, TableMetadata next, BooleanSupplier guard) {
    String location =
        folder
            .metadata()
            .resolve(
                String.format(
                    Locale.ROOT, "%05d-%s.metadata.json", number(base) + 1, UUID.randomUUID()))
            .toString();
    TableMetadataParser.overwrite(next, folder.newOutputFile(location));
    Disk.syncFolder(folder.metadata());
    if (registered && !swap(requireNonNull(base).metadataFileLocation(), location, guard)) {
      folder.deleteFile(location);
      return false;
    }
    adopt(
        base,
        TableMetadata.buildFrom(next).withMetadataLocation(location).discardChanges().build());
    if (base != null) {
      base.previousFiles().stream()
          .filter(file -> !next.previousFiles().contains(file))
          .forEach(file -> folder.resolve(file.file()).toFile().delete());
    }
    return true;
  }

  public TarnException conflict() {
    return new TarnException(
        ErrorCode.COMMIT_CONFLICT,
        "Another engine committed to %s at the same time, so nothing was changed: try again",
        name);
  }

  private boolean swap(String expected, String location, BooleanSupplier guard) {
    try {
      return warehouse.catalog().swap(name, expected, location, guard);
    } catch (TarnException e) {
      throw new TarnException(
          ErrorCode.COMMIT_UNKNOWN,
          e,
          "It is not known whether the commit to %s happened, so read the table before you write"
              + " again. %s",
          name,
          e.getMessage());
    }
  }

  // Spares the next reader the parsing of what was just written.
  private synchronized void adopt(@Nullable TableMetadata base, TableMetadata published) {
    if (head == null
        || (base != null
            && base.metadataFileLocation().equals(head.metadata().metadataFileLocation()))) {
      advance(published);
    }
  }

  private void advance(TableMetadata metadata) {
    Head next = new Head(name, folder, warehouse, metadata);
    if (head == null || head.version() != next.version()) {
      segment = null;
    }
    head = next;
  }

  private String location() {
    return warehouse
        .catalog()
        .location(name)
        .filter(location -> location.contains(folder.name()))
        .orElseThrow(
            () -> new TarnException(ErrorCode.TABLE_NOT_FOUND, "Table %s has been dropped", name));
  }

  private static int number(@Nullable TableMetadata metadata) {
    Matcher number =
        Pattern.compile("/(\\d{1,9})-[^/]*$")
            .matcher(metadata == null ? "" : metadata.metadataFileLocation());
    return number.find() ? Integer.parseInt(number.group(1)) : -1;
  }
}
