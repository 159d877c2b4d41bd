package dev.tarn.lake.catalog;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What expiry must keep, recorded where every process sees it. A pin is durable and names a
 * version. A lease belongs to a running reader and names a snapshot's sequence number. Each also
 * keeps all that came later.
 *
 * <p>A process has one row for each table that it reads, at or below all of its leases. The row
 * stays between queries, so a lease costs no write. It lapses unless it is renewed, which frees
 * what a killed process held.
 */
public final class Retention {
  private static final long LIFETIME_MILLIS = 120_000;
  private static final long RENEWAL_MILLIS = 20_000;

  private final Holds holds;
  private final boolean shared;
  private final String holder = UUID.randomUUID().toString();
  private final Map<String, Holding> holdings = new HashMap<>();

  Retention(Holds holds, boolean shared) {
    this.holds = holds;
    this.shared = shared;
  }

  /** A hold on a snapshot. It counts only if the snapshot was still there after it was taken. */
  public interface Lease extends AutoCloseable {
    @Override
    void close();
  }

  public synchronized Lease lease(String tableId, long sequence) {
    Holding holding = holdings.computeIfAbsent(tableId, unused -> new Holding());
    if (sequence < holding.stored || holding.isDueForRenewal()) {
      store(tableId, holding, Math.min(sequence, holding.lowest()));
    }
    holding.used = true;
    holding.open.merge(sequence, 1, Integer::sum);
    AtomicBoolean closed = new AtomicBoolean();
    return () -> {
      if (!closed.getAndSet(true)) {
        release(holding, sequence);
      }
    };
  }

  private synchronized void release(Holding holding, long sequence) {
    holding.open.computeIfPresent(sequence, (unused, count) -> count == 1 ? null : count - 1);
  }

  /** Renews the rows that are needed, and gives up what has not been since the last call. */
  public synchronized void renew() {
    for (Map.Entry<String, Holding> entry : List.copyOf(holdings.entrySet())) {
      Holding holding = entry.getValue();
      // Over a network, a row that waits for the next query saves more than it costs.
      if ((!holding.used && !shared) || holding.isDueForRenewal()) {
        trim(entry.getKey());
      }
      holding.used = false;
    }
  }

  /** Makes this process's row say no more than its open leases do. */
  public synchronized void trim(String tableId) {
    Holding holding = holdings.get(tableId);
    if (holding == null) {
      return;
    }
    if (holding.open.isEmpty()) {
      holdings.remove(tableId);
      holds.removeLease(tableId, holder);
    } else if (holding.lowest() != holding.stored || holding.isDueForRenewal()) {
      store(tableId, holding, holding.lowest());
    }
  }

  private void store(String tableId, Holding holding, long sequence) {
    long now = System.currentTimeMillis();
    holds.putLease(tableId, holder, sequence, now + LIFETIME_MILLIS);
    holding.stored = sequence;
    holding.storedAt = now;
  }

  synchronized void releaseAll() {
    if (!holdings.isEmpty()) {
      holdings.clear();
      holds.removeLeases(holder, System.currentTimeMillis());
    }
  }

  /** The lowest leased sequence number, or the largest long. */
  public long lowestLease(String tableId) {
    return holds.lowestLease(tableId, System.currentTimeMillis());
  }

  /** The lowest pinned version, or the largest long. */
  public long lowestPin(String tableId) {
    return holds.lowestPin(tableId);
  }

  public void pin(String tableId, String owner, Set<Long> versions) {
    holds.pin(tableId, owner, versions);
  }

  public void dropPinsBelow(String tableId, long version) {
    holds.dropPinsBelow(tableId, version);
  }

  /** The locations of the dropped tables that no one reads any more, by their ids. */
  public Map<String, String> removableTables() {
    Map<String, String> dropped = new HashMap<>(holds.droppedTables());
    dropped.keySet().forEach(this::trim);
    dropped.keySet().removeIf(id -> lowestLease(id) != Long.MAX_VALUE);
    return dropped;
  }

  public void forgetRemovedTable(String tableId) {
    holds.forgetDroppedTable(tableId);
  }

  private static final class Holding {
    private final TreeMap<Long, Integer> open = new TreeMap<>();
    private long stored = Long.MAX_VALUE;
    private long storedAt;
    private boolean used;

    long lowest() {
      return open.isEmpty() ? Long.MAX_VALUE : open.firstKey();
    }

    boolean isDueForRenewal() {
      return System.currentTimeMillis() - storedAt > RENEWAL_MILLIS;
    }
  }
}
