package dev.tarn.lake.foreign;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.state.Manifests;
import dev.tarn.lake.state.Warehouse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** One metadata file of another engine's table. Safe for many threads. */
final class ForeignHead {
  /** The version of a table without a snapshot. */
  static final long EMPTY_VERSION = 0;

  private static final int KEPT_SNAPSHOTS = 8;

  private final TableName name;
  private final Warehouse warehouse;
  private final TableFolder folder;
  private final TableMetadata metadata;
  private final Map<Integer, ForeignShape> shapes = new ConcurrentHashMap<>();
  private final Cache<Long, ForeignFiles> files =
      Caffeine.newBuilder().maximumSize(KEPT_SNAPSHOTS).executor(Runnable::run).build();

  ForeignHead(TableName name, Warehouse warehouse, TableFolder folder, TableMetadata metadata) {
    this.name = name;
    this.warehouse = warehouse;
    this.folder = folder;
    this.metadata = metadata;
  }

  /** The snapshot's sequence number. Format 1 has none, so time serves. */
  static long version(@Nullable Snapshot snapshot) {
    if (snapshot == null) {
      return EMPTY_VERSION;
    }
    return snapshot.sequenceNumber() > 0
        ? snapshot.sequenceNumber()
        : snapshot.timestampMillis() * 1000 + Math.floorMod(snapshot.snapshotId(), 1000);
  }

  String id() {
    String uuid = metadata.uuid();
    return "foreign-"
        + (uuid == null
            ? UUID.nameUUIDFromBytes(metadata.location().getBytes(StandardCharsets.UTF_8))
            : uuid);
  }

  TableName name() {
    return name;
  }

  Warehouse warehouse() {
    return warehouse;
  }

  TableFolder folder() {
    return folder;
  }

  TableMetadata metadata() {
    return metadata;
  }

  Optional<Snapshot> snapshot(long version) {
    return metadata.snapshots().stream().filter(snapshot -> version(snapshot) == version).findAny();
  }

  ForeignShape currentShape() {
    return shape(metadata.schema());
  }

  ForeignShape shapeOf(Snapshot snapshot) {
    Integer id = snapshot.schemaId();
    return shape(
        id == null
            ? metadata.schema()
            : metadata.schemasById().getOrDefault(id, metadata.schema()));
  }

  private ForeignShape shape(Schema schema) {
    return shapes.computeIfAbsent(schema.schemaId(), id -> new ForeignShape(metadata, schema));
  }

  ForeignFiles files(@Nullable Snapshot snapshot) {
    return files.get(version(snapshot), unused -> new ForeignFiles(this, listed(snapshot)));
  }

  /** Every file of a snapshot, whether or not Tarn can read it. */
  List<Manifests.Listed> listed(@Nullable Snapshot snapshot) {
    return snapshot == null ? List.of() : warehouse.manifests().readAll(folder, metadata, snapshot);
  }
}
