package dev.tarn.lake.catalog;

import java.util.Map;
import java.util.Set;

/** Where {@link Retention} keeps its leases, pins and dropped tables. Times are in milliseconds. */
interface Holds {
  void putLease(String tableId, String holder, long sequence, long expiresAt);

  void removeLease(String tableId, String holder);

  /** Removes a holder's leases, and anyone's that have lapsed. */
  void removeLeases(String holder, long now);

  /** The lowest sequence number that is leased, or the largest long. */
  long lowestLease(String tableId, long now);

  /** The lowest pinned version, or the largest long. */
  long lowestPin(String tableId);

  void pin(String tableId, String owner, Set<Long> versions);

  void dropPinsBelow(String tableId, long version);

  /** The location of each dropped table whose files are still there, by its id. */
  Map<String, String> droppedTables();

  void forgetDroppedTable(String tableId);
}
