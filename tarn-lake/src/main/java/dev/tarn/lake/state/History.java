package dev.tarn.lake.state;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.Changes;
import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.lake.catalog.Retention;
import dev.tarn.lake.log.LogSegment;
import dev.tarn.lake.log.LogTail;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The earlier versions of one table. Safe for many threads. */
public final class History {
  private static final int KEPT_LOGS = 8;
  private static final int KEPT_CHANGES = 64;

  // A view asks for the same old version until it is refreshed.
  private final Map<Long, LogTail> logs = new LinkedHashMap<>(16, 0.75f, true);

  /** The table at a version up to the latest. The caller must hold a lease on its base. */
  public Optional<TableState> at(TableState latest, long version) {
    if (version >= latest.version()) {
      return version == latest.version() ? Optional.of(latest) : Optional.empty();
    }
    int base = latest.head().baseOf(version);
    return base < 0
        ? Optional.empty()
        : Optional.of(replay(latest.head().chain().get(base), version))
            .filter(state -> state.version() == version);
  }

  /** The changes since an earlier version. The caller must hold a lease on that one's base. */
  public Optional<Changes> changes(TableState later, long earlier) {
    Changes known = later.knownChanges().get(earlier);
    if (known != null) {
      return Optional.of(known);
    }
    Optional<Changes> changes =
        at(later, earlier).map(from -> ChangeWalk.between(from, later, this::replayWhole));
    if (changes.isPresent() && later.knownChanges().size() < KEPT_CHANGES) {
      later.knownChanges().put(earlier, changes.get());
    }
    return changes;
  }

  /** When a version up to the latest was committed, which checkpoints and upkeep do not change. */
  public Optional<Instant> committedAt(TableLoader loader, LeasedState latest, long version) {
    TableState state = latest.state();
    if (version == state.version()) {
      return Optional.of(state.info().committedAt());
    }
    return state
        .knownTimes()
        .computeIfAbsent(
            version,
            unused -> {
              try (Retention.Lease lease = latest.leaseEarlier(loader, version).orElse(null)) {
                return lease == null
                    ? Optional.empty()
                    : at(state, version).map(then -> then.info().committedAt());
              }
            });
  }

  /** Every version that can be read, oldest first. */
  public static List<VersionInfo> versions(TableState latest) {
    Map<Long, VersionInfo> versions = new TreeMap<>();
    for (Base base : latest.head().chain()) {
      versions.put(base.version(), base.stamp().info());
      if (latest.head().chain().get(latest.head().baseOf(base.version())).equals(base)) {
        LogSegment.versions(base.logPath()).forEach(info -> versions.put(info.version(), info));
      }
    }
    return List.copyOf(versions.values());
  }

  private TableState replay(Base base, long version) {
    if (version == base.version()) {
      return new TableState(base, LogTail.EMPTY);
    }
    synchronized (logs) {
      LogTail log =
          logs.computeIfAbsent(
              version, unused -> new LogSegment(base.logPath()).readThrough(version));
      if (logs.size() > KEPT_LOGS) {
        logs.remove(logs.keySet().iterator().next());
      }
      return new TableState(base, log);
    }
  }

  private TableState replayWhole(Base base, long version) {
    TableState state = replay(base, version);
    if (state.version() != version) {
      throw new TarnException(
          ErrorCode.STORAGE_FAILED,
          "The log %s ends before version %d: restore it from a backup, or refresh the table's views"
              + " in full",
          base.logPath(),
          version);
    }
    return state;
  }
}
