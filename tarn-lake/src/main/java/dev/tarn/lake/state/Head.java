package dev.tarn.lake.state;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.store.Commit;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.definition.StoredDefinition;
import dev.tarn.lake.definition.TableShape;
import dev.tarn.lake.io.TableFolder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One metadata file of a table, and the chain of Tarn's snapshots in it. Safe for many threads. */
public final class Head {
  /** Names the newest of Tarn's snapshots and its version, which outlives the snapshot. */
  public static final String PROPERTY = "tarn.head";

  /** Starts the names of the properties that hold {@link Commit#state}. */
  public static final String STATE_PREFIX = "tarn.state.";

  private final TableName name;
  private final TableFolder folder;
  private final Warehouse warehouse;
  private final TableMetadata metadata;
  private final long snapshotId;
  private final long version;
  private final Map<Integer, TableShape> shapes = new ConcurrentHashMap<>();
  private final Supplier<List<Base>> chain = new Lazy<>(this::readChain);

  Head(TableName name, TableFolder folder, Warehouse warehouse, TableMetadata metadata) {
    this.name = name;
    this.folder = folder;
    this.warehouse = warehouse;
    this.metadata = metadata;
    // This fails first if the table is not one that this release can read.
    shape(metadata.currentSchemaId());
    String head = metadata.property(PROPERTY, "-1 0");
    this.snapshotId = Long.parseLong(head.substring(0, head.indexOf(' ')));
    this.version = Long.parseLong(head.substring(head.indexOf(' ') + 1));
  }

  public static String property(long snapshotId, long version) {
    return snapshotId + " " + version;
  }

  public TableName name() {
    return name;
  }

  public TableFolder folder() {
    return folder;
  }

  public Warehouse warehouse() {
    return warehouse;
  }

  public TableMetadata metadata() {
    return metadata;
  }

  /** The newest of Tarn's snapshots. Another engine may have expired it. */
  public long snapshotId() {
    return snapshotId;
  }

  public long version() {
    return version;
  }

  /** Whether another engine has changed the rows or the columns since Tarn's last snapshot. */
  public boolean hasForeignCommit() {
    Snapshot current = metadata.currentSnapshot();
    return current == null
        || current.snapshotId() != snapshotId
        || current.schemaId() != metadata.currentSchemaId();
  }

  public TableShape shape(int schemaId) {
    return shapes.computeIfAbsent(
        schemaId,
        id ->
            StoredDefinition.read(name, metadata, requireNonNull(metadata.schemasById().get(id))));
  }

  /** Tarn's snapshots, oldest first, as far back as none is missing. */
  public List<Base> chain() {
    return chain.get();
  }

  /** The position in the chain of the last snapshot at or before a version, or -1. */
  public int baseOf(long wanted) {
    int index = chain().size() - 1;
    while (index >= 0 && chain().get(index).version() > wanted) {
      index--;
    }
    return index;
  }

  public FileSet files(@Nullable Snapshot snapshot) {
    return FileSet.of(
        name,
        folder,
        snapshot == null || isEmpty(snapshot)
            ? List.of()
            : warehouse.manifests().readAll(folder, metadata, snapshot));
  }

  /** The positions that a snapshot's delete files remove from one of its data files. */
  public RoaringBitmap deleted(DataEntry entry) {
    return warehouse.deletes().positions(folder, entry.location(), entry.deletes());
  }

  /** The state entries as of the newest snapshot. */
  Map<String, String> state() {
    Map<String, String> state = new HashMap<>();
    metadata
        .properties()
        .forEach(
            (key, value) -> {
              if (key.startsWith(STATE_PREFIX)) {
                state.put(key.substring(STATE_PREFIX.length()), value);
              }
            });
    return state;
  }

  private static boolean isEmpty(Snapshot snapshot) {
    Map<String, String> summary = snapshot.summary();
    return summary != null
        && "0".equals(summary.get("total-data-files"))
        && "0".equals(summary.get("total-delete-files"));
  }

  private List<Base> readChain() {
    List<Base> bases = new ArrayList<>();
    Snapshot snapshot = metadata.snapshot(snapshotId);
    while (snapshot != null) {
      Base base = new Base(this, snapshot);
      bases.add(base);
      snapshot = metadata.snapshot(base.stamp().previous());
    }
    Collections.reverse(bases);
    return bases;
  }
}
