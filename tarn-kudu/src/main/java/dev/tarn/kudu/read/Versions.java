package dev.tarn.kudu.read;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.type.Values;
import dev.tarn.kudu.catalog.Shelf.Slot;
import dev.tarn.kudu.catalog.TableEntry;
import dev.tarn.kudu.catalog.Timeline;
import dev.tarn.kudu.client.KuduConnection;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * Opens one table's versions. Where others may write, a version is any moment of the cluster's
 * clock. In an exclusive table it is a commit, read at a moment when Kudu held just its rows.
 */
public final class Versions {
  /** The version of a shared table that has no range partition, and so neither rows nor a clock. */
  private static final long NO_TABLETS = 0;

  private final Slot slot;
  private final Supplier<KuduConnection> connection;
  private final Counts counts = new Counts();

  public Versions(Slot slot, Supplier<KuduConnection> connection) {
    this.slot = slot;
    this.connection = connection;
  }

  public TableVersion current() {
    TableEntry entry = slot.read();
    if (entry.isExclusive() && entry.timeline().open() == null) {
      long latest = entry.timeline().latest();
      return new KuduVersion(latest, entry, entry.state(), () -> reading(latest), counts);
    }
    KuduSnapshot now = take();
    if (!entry.isExclusive()) {
      return version(now.tablets().isEmpty() ? NO_TABLETS : now.now(), now, now.entry().state());
    }
    // A writer that died longer ago than Kudu remembers has left rows that nothing can sort out.
    return open(now, now.entry().timeline().latest())
        .orElseGet(
            () -> version(now.now(), now, entry.isDerived() ? Map.of() : now.entry().state()));
  }

  /** An earlier version has today's columns and state. */
  public Optional<TableVersion> at(long version) {
    return open(take(), version);
  }

  public OptionalLong sharedVersionAt(Instant moment) {
    KuduSnapshot now = take();
    if (moment.isBefore(Instant.EPOCH)) {
      return OptionalLong.empty();
    }
    long version = moment.isAfter(Values.instant(now.now())) ? now.now() : Values.micros(moment);
    return open(now, version).isPresent() ? OptionalLong.of(version) : OptionalLong.empty();
  }

  public List<VersionInfo> history() {
    KuduSnapshot now = take();
    List<Timeline.Mark> commits = now.entry().timeline().commits();
    int low = 0;
    for (int high = commits.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (open(now, commits.get(middle).version()).isPresent()) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return commits.stream()
        .skip(low)
        .map(
            mark ->
                new VersionInfo(mark.version(), Values.instant(mark.version()), mark.operation()))
        .toList();
  }

  private Optional<TableVersion> open(KuduSnapshot now, long version) {
    OptionalLong moment = now.momentOf(version);
    return moment.isPresent() && now.remembers(moment.getAsLong())
        ? Optional.of(version(version, now.at(moment.getAsLong()), now.entry().state()))
        : Optional.empty();
  }

  private TableVersion version(long number, KuduSnapshot snapshot, Map<String, String> state) {
    return new KuduVersion(number, snapshot.entry(), state, () -> snapshot, counts);
  }

  private KuduSnapshot reading(long version) {
    KuduSnapshot now = take();
    return now.at(
        now.momentOf(version)
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.COMMIT_CONFLICT,
                        "Partitions of %s were dropped in Kudu: run the statement again",
                        now.entry().name())));
  }

  private KuduSnapshot take() {
    return KuduSnapshot.take(slot, connection.get());
  }
}
