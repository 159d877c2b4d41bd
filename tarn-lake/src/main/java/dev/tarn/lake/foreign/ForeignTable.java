package dev.tarn.lake.foreign;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.IcebergMetadata;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * A table that another engine owns. Tarn reads it, and neither changes nor holds anything in it.
 */
record ForeignTable(ForeignTables tables, TableName name, String id) implements Table {
  @Override
  public TableDefinition definition() {
    return head().currentShape().definition();
  }

  @Override
  public TableVersion current() {
    ForeignHead head = head();
    return new ForeignVersion(head, head.metadata().currentSnapshot(), head.currentShape());
  }

  @Override
  public Optional<TableVersion> at(long version) {
    ForeignHead head = head();
    if (version == ForeignHead.EMPTY_VERSION) {
      return Optional.of(new ForeignVersion(head, null, head.currentShape()));
    }
    return head.snapshot(version)
        .map(snapshot -> new ForeignVersion(head, snapshot, head.shapeOf(snapshot)));
  }

  @Override
  public List<VersionInfo> history() {
    TableMetadata metadata = head().metadata();
    List<VersionInfo> versions = new ArrayList<>();
    for (HistoryEntry entry : metadata.snapshotLog()) {
      Snapshot snapshot = metadata.snapshot(entry.snapshotId());
      if (snapshot != null) {
        versions.add(
            new VersionInfo(
                ForeignHead.version(snapshot),
                Instant.ofEpochMilli(entry.timestampMillis()),
                Objects.requireNonNullElse(snapshot.operation(), "external")));
      }
    }
    return versions;
  }

  // After a rollback, the latest version is not the highest.
  @Override
  public OptionalLong versionAt(Instant moment) {
    return history().stream()
        .filter(entry -> !entry.committedAt().isAfter(moment))
        .mapToLong(VersionInfo::version)
        .reduce((earlier, later) -> later);
  }

  @Override
  public TableWriter writer() {
    throw new TarnException(
        ErrorCode.NOT_SUPPORTED,
        "Another engine made table %s, so Tarn only reads it: change it there, or copy it with"
            + " CREATE TABLE ... AS",
        name);
  }

  // Its owner's expiry knows nothing of pins. A view whose version is gone refreshes in full.
  @Override
  public void pin(String owner, Set<Long> versions) {}

  @Override
  public boolean isForeign() {
    return true;
  }

  @Override
  public Optional<IcebergMetadata> icebergMetadata() {
    ForeignHead head = head();
    return Optional.of(head.warehouse().describe(head.metadata()));
  }

  private ForeignHead head() {
    return tables.head(name, id);
  }
}
