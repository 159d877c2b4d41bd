package dev.tarn.lake.upkeep;

import static java.util.stream.Collectors.toSet;

import dev.tarn.core.table.TableOptions;
import dev.tarn.lake.catalog.Retention;
import dev.tarn.lake.state.Base;
import dev.tarn.lake.state.Head;
import dev.tarn.lake.state.TableLoader;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/** Takes old snapshots out of a table's metadata, sparing those that pins and leases need. */
final class SnapshotExpiry {
  private static final int KEPT_SNAPSHOTS = 100;
  private static final Duration KEPT_AGE = Duration.ofDays(5);

  // Finding the files to remove reads every manifest, so snapshots expire in batches.
  private static final int BATCH = 20;
  private static final int MAX_SNAPSHOTS_AFTER_PIN = 1000;

  private final TableLoader loader;
  private final Head head;
  private final Retention retention;
  private final List<Base> chain;

  SnapshotExpiry(TableLoader loader) {
    this.loader = loader;
    this.head = loader.head();
    this.retention = loader.warehouse().catalog().retention();
    this.chain = head.chain();
  }

  /** Whether automatic expiry has enough to do. */
  boolean isDue() {
    return chain.size() >= KEPT_SNAPSHOTS + BATCH || firstYoungerThan(KEPT_AGE.plusDays(1)) > 0;
  }

  /** Expires what is beyond the recent history. Returns the expired snapshots. */
  List<Snapshot> expireOld() {
    return expireBefore(Math.max(chain.size() - KEPT_SNAPSHOTS, firstYoungerThan(KEPT_AGE)));
  }

  /** Expires all that nothing needs. Returns the expired snapshots. */
  List<Snapshot> expireAll() {
    return expireBefore(chain.size() - 1);
  }

  private List<Snapshot> expireBefore(int wanted) {
    if (head.hasForeignCommit()) {
      return List.of();
    }
    TableOptions options = head.shape(head.metadata().currentSchemaId()).options();
    int first = (int) Math.max(0, Math.min(wanted, chain.size() - options.snapshotsToKeep()));
    if (!options.snapshotAgeToKeep().isZero()) {
      first = Math.min(first, firstYoungerThan(options.snapshotAgeToKeep()));
    }
    // A pin that nothing can serve, or that has fallen far behind, must not hold the table for
    // ever.
    long oldestPinnable =
        chain.get(Math.max(0, Math.min(first, chain.size() - MAX_SNAPSHOTS_AFTER_PIN))).version();
    if (retention.lowestPin(loader.id()) < oldestPinnable) {
      retention.dropPinsBelow(loader.id(), oldestPinnable);
    }
    retention.trim(loader.id());
    first = Math.min(first, firstNeeded());
    long sequence = chain.get(first).snapshot().sequenceNumber();
    Set<Long> named =
        head.metadata().refs().values().stream().map(SnapshotRef::snapshotId).collect(toSet());
    List<Snapshot> expired =
        head.metadata().snapshots().stream()
            .filter(
                snapshot ->
                    snapshot.sequenceNumber() < sequence && !named.contains(snapshot.snapshotId()))
            .toList();
    int kept = first;
    boolean done =
        !expired.isEmpty()
            && loader
                .publish(
                    head,
                    TableMetadata.buildFrom(head.metadata()).removeSnapshots(expired).build(),
                    () -> firstNeeded() >= kept)
                .isPresent();
    return done ? expired : List.of();
  }

  private int firstNeeded() {
    long lease = retention.lowestLease(loader.id());
    int first = Math.max(0, head.baseOf(retention.lowestPin(loader.id())));
    while (first > 0 && chain.get(first - 1).snapshot().sequenceNumber() >= lease) {
      first--;
    }
    return first;
  }

  /** The snapshot that was the newest that long ago. */
  private int firstYoungerThan(Duration age) {
    long cutoff = loader.warehouse().now().toEpochMilli() - age.toMillis();
    int first = 0;
    while (first + 1 < chain.size() && chain.get(first + 1).snapshot().timestampMillis() < cutoff) {
      first++;
    }
    return first;
  }
}
