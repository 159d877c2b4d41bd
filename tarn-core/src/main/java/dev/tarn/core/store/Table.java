package dev.tarn.core.store;

import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** A handle on a table. Safe for many threads. */
public interface Table {
  TableName name();

  /** Differs from that of any earlier table of the same name. */
  String id();

  /** The latest definition. */
  TableDefinition definition();

  /** The latest version that any process has committed. Cheap when nothing has changed. */
  TableVersion current();

  /** The latest {@link TableVersion#state}, for which no cluster need be asked. */
  default Map<String, String> state() {
    try (TableVersion version = current()) {
      return version.state();
    }
  }

  /** Empty if there never was such a version, or it is no longer kept. */
  Optional<TableVersion> at(long version);

  /** The commits that {@link #at} can open, oldest first. */
  List<VersionInfo> history();

  /** The version that was current at a moment, if that is known. */
  default OptionalLong versionAt(Instant moment) {
    return history().stream()
        .filter(entry -> !entry.committedAt().isAfter(moment))
        .mapToLong(VersionInfo::version)
        .max();
  }

  /**
   * Becomes the table's only writer. Waits a while for another one to finish, then fails and says
   * who holds the table.
   */
  TableWriter writer();

  /**
   * Durably keeps these versions, and the changes since them, for an owner. Replaces the owner's
   * earlier pins; an empty set releases them. A store whose history expires by age alone, as Kudu's
   * does, ignores pins.
   */
  void pin(String owner, Set<Long> versions);

  /** Whether another engine owns the table, so that Tarn only reads it. */
  default boolean isForeign() {
    return false;
  }

  /** The current Iceberg metadata, which lacks logged commits. Empty for other kinds of table. */
  default Optional<IcebergMetadata> icebergMetadata() {
    return Optional.empty();
  }

  /** An entry of a table's history. */
  record VersionInfo(long version, Instant committedAt, String operation) {}
}
