package dev.tarn.lake.state;

import dev.tarn.lake.catalog.Retention;
import java.util.Optional;
import java.util.function.Supplier;

/** A state whose files no process removes until it is closed. */
public record LeasedState(TableState state, Retention.Lease lease) implements AutoCloseable {
  /** Leases the latest state, which {@code latest} looks up afresh each time. */
  public static LeasedState latest(TableLoader loader, Supplier<TableState> latest) {
    Base guess = loader.lastSeen().orElseGet(latest).base();
    // A lease also covers later snapshots, so it covers whatever is the latest once it is taken.
    Retention.Lease lease = lease(guess);
    try {
      TableState state = latest.get();
      if (!state.base().equals(guess)) {
        Retention.Lease exact = lease(state.base());
        lease.close();
        lease = exact;
      }
      return new LeasedState(state, lease);
    } catch (RuntimeException e) {
      lease.close();
      throw e;
    }
  }

  /** Leases the snapshot on which an earlier version builds. Empty if it has expired. */
  public Optional<Retention.Lease> leaseEarlier(TableLoader loader, long version) {
    int index = state.head().baseOf(version);
    if (index < 0) {
      return Optional.empty();
    }
    Base base = state.head().chain().get(index);
    Retention.Lease earlier = lease(base);
    boolean kept = false;
    try {
      kept =
          base.equals(state.base())
              || loader.head().metadata().snapshot(base.snapshot().snapshotId()) != null;
      return kept ? Optional.of(earlier) : Optional.empty();
    } finally {
      if (!kept) {
        earlier.close();
      }
    }
  }

  private static Retention.Lease lease(Base base) {
    Head head = base.head();
    return head.warehouse()
        .catalog()
        .retention()
        .lease(head.folder().name(), base.snapshot().sequenceNumber());
  }

  @Override
  public void close() {
    lease.close();
  }
}
