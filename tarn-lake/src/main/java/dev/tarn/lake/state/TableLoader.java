package dev.tarn.lake.state;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.catalog.Catalog;
import dev.tarn.lake.catalog.MetadataFiles;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.log.LogSegment;
import dev.tarn.lake.log.LogTail;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.jspecify.annotations.Nullable;

/** Follows one table's catalog entry and log, and publishes its metadata. Safe for many threads. */
public final class TableLoader {
  private static final long NO_FENCE = -1;

  private final TableName name;
  private final TableFolder folder;
  private final Warehouse warehouse;

  // False until a new table's first commit, and no one else knows of it.
  private volatile boolean registered;
  private volatile boolean mayBeRegistered;
  // While a writer is open: the version that it has seen, and which only it may move on.
  private volatile long fence = NO_FENCE;
  private boolean detached;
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
    return new TableLoader(name, TableFolder.create(warehouse.files(), name), warehouse);
  }

  /** A table that stays at one metadata file, in a warehouse without a catalog. */
  public static TableLoader detached(TableName name, String metadataLocation, Warehouse warehouse) {
    TableFolder folder = TableFolder.of(warehouse.files(), metadataLocation).orElseThrow();
    TableLoader loader = new TableLoader(name, folder, warehouse);
    loader.advance(TableMetadataParser.read(folder, metadataLocation));
    loader.detached = true;
    return loader;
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

  /** Whether the catalog lists the table, or may yet come to after an answer that was lost. */
  public boolean mayBeRegistered() {
    return registered || mayBeRegistered;
  }

  public void register() {
    String location = head().metadata().metadataFileLocation();
    mayBeRegistered = true;
    try {
      warehouse.catalog().register(name, folder, location);
    } catch (TarnException e) {
      mayBeRegistered = e.code() == ErrorCode.COMMIT_UNKNOWN;
      throw e;
    }
    registered = true;
  }

  /**
   * Refuses every commit from the moment that another machine adds a version, until {@link
   * #unfence}. What a writer has read, such as a source's position, would be out of date.
   */
  public void fence(TableState seen) {
    fence = warehouse.address().sharedCatalog() ? seen.head().version() : NO_FENCE;
  }

  public boolean isFenced() {
    return fence != NO_FENCE;
  }

  public void unfence() {
    fence = NO_FENCE;
  }

  /** The latest metadata. If it has not changed, this costs one lookup in the catalog. */
  public synchronized Head head() {
    if (!registered) {
      return requireNonNull(head);
    }
    Catalog.Entry entry = entry();
    while (head == null || !entry.location().equals(head.metadata().metadataFileLocation())) {
      try {
        advance(entry.read(folder));
      } catch (TarnException e) {
        // A busy writer removes old metadata files, perhaps this one just now.
        Catalog.Entry later = entry();
        if (later.location().equals(entry.location())) {
          throw e;
        }
        entry = later;
      }
    }
    return head;
  }

  /**
   * The latest version that Tarn has committed, or empty if another engine has expired its
   * snapshot. If nothing has changed, this adds one look at the log's length to {@link #head}.
   */
  public synchronized Optional<TableState> find() {
    return stateAt(head());
  }

  private Optional<TableState> stateAt(Head latest) {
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
    if (detached) {
      return LogTail.EMPTY;
    }
    if (segment == null) {
      segment = new LogSegment(LogSegment.path(folder, latest.version()));
    }
    return segment.readLatest();
  }

  /**
   * Makes new metadata the table's, and returns the table as just that commit left it. Empty if the
   * catalog has moved on from {@code base} or the guard fails. All the files that the metadata
   * names must have been synced.
   */
  @CanIgnoreReturnValue
  public Optional<TableState> publish(
      @Nullable Head base, TableMetadata next, BooleanSupplier guard) {
    if (base == null || !registered) {
      TableMetadata stored =
          MetadataFiles.write(folder, base == null ? null : base.metadata(), next);
      return Optional.of(adopt(base, next, stored));
    }
    warehouse.logPolicy().checkWritable(name, base.metadata());
    if (fence != NO_FENCE && fence != base.version()) {
      return Optional.empty();
    }
    return warehouse
        .catalog()
        .commit(name, folder, base.metadata(), next, guard)
        .map(stored -> adopt(base, next, stored));
  }

  public TarnException conflict() {
    return new TarnException(
        ErrorCode.COMMIT_CONFLICT,
        "Another %s committed to %s at the same time, so nothing was changed: try again",
        warehouse.address().sharedCatalog() ? "machine or engine" : "engine",
        name);
  }

  // Spares the next reader the parsing of what was just written.
  private synchronized TableState adopt(
      @Nullable Head base, TableMetadata next, TableMetadata stored) {
    if (head == null || (base != null && isAt(base.metadata()))) {
      advance(stored);
    }
    // Others may have committed since, even before the catalog gave its answer.
    boolean exact =
        isAt(stored)
            && stored.currentSnapshot().snapshotId() == next.currentSnapshot().snapshotId();
    Head published = exact ? requireNonNull(head) : new Head(name, folder, warehouse, next);
    if (fence != NO_FENCE) {
      fence = published.version();
    }
    return exact
        ? stateAt(published).orElseThrow()
        : new TableState(published.chain().get(published.chain().size() - 1), LogTail.EMPTY);
  }

  private boolean isAt(TableMetadata metadata) {
    return head != null
        && head.metadata().metadataFileLocation().equals(metadata.metadataFileLocation());
  }

  private void advance(TableMetadata metadata) {
    Head next = new Head(name, folder, warehouse, metadata);
    if (head == null || head.version() != next.version()) {
      segment = null;
    }
    head = next;
  }

  private Catalog.Entry entry() {
    return warehouse
        .catalog()
        .table(name)
        .filter(entry -> entry.location().contains(folder.name()))
        .orElseThrow(
            () -> new TarnException(ErrorCode.TABLE_NOT_FOUND, "Table %s has been dropped", name));
  }
}
