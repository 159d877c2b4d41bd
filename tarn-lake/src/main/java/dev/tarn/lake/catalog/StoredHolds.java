package dev.tarn.lake.catalog;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.util.Map;
import java.util.Set;

/** Leases and pins in the catalog's database. A reader of a read-only one holds nothing. */
final class StoredHolds implements Holds {
  private final boolean readOnly;
  private final Database reads;
  private final Database durable;
  private final Database unsynced;

  StoredHolds(CatalogDatabase target, Database reads, Database durable, Database unsynced) {
    this.readOnly = target.isReadOnly();
    this.reads = reads;
    this.durable = durable;
    this.unsynced = unsynced;
  }

  @Override
  public void putLease(String tableId, String holder, long sequence, long expiresAt) {
    changeLeases(
        "INSERT INTO leases VALUES (?, ?, ?, ?) ON CONFLICT (table_id, holder)"
            + " DO UPDATE SET sequence = excluded.sequence, expires_at = excluded.expires_at",
        tableId,
        holder,
        sequence,
        expiresAt);
  }

  @Override
  public void removeLease(String tableId, String holder) {
    changeLeases("DELETE FROM leases WHERE table_id = ? AND holder = ?", tableId, holder);
  }

  @Override
  public void removeLeases(String holder, long now) {
    changeLeases("DELETE FROM leases WHERE holder = ? OR expires_at < ?", holder, now);
  }

  private void changeLeases(String sql, Object... parameters) {
    try {
      if (!readOnly) {
        unsynced.update(sql, parameters);
      }
    } catch (TarnException e) {
      // A full disk must not stop queries. Without its lease one may miss a file, and then fails.
      if (e.code() != ErrorCode.STORAGE_FAILED) {
        throw e;
      }
    }
  }

  @Override
  public long lowestLease(String tableId, long now) {
    return reads.number(
        "SELECT coalesce(min(sequence), ?) FROM leases WHERE table_id = ? AND expires_at >= ?",
        Long.MAX_VALUE,
        tableId,
        now);
  }

  @Override
  public long lowestPin(String tableId) {
    return reads.number(
        "SELECT coalesce(min(version), ?) FROM pins WHERE table_id = ?", Long.MAX_VALUE, tableId);
  }

  @Override
  public void pin(String tableId, String owner, Set<Long> versions) {
    durable.transaction(
        tableId,
        () -> {
          durable.update("DELETE FROM pins WHERE table_id = ? AND owner = ?", tableId, owner);
          for (long version : versions) {
            durable.update("INSERT INTO pins VALUES (?, ?, ?)", tableId, owner, version);
          }
        });
  }

  @Override
  public void dropPinsBelow(String tableId, long version) {
    durable.update("DELETE FROM pins WHERE table_id = ? AND version < ?", tableId, version);
  }

  @Override
  public Map<String, String> droppedTables() {
    return readOnly ? Map.of() : reads.pairs("SELECT table_id, location FROM dropped_tables");
  }

  @Override
  public void forgetDroppedTable(String tableId) {
    unsynced.update("DELETE FROM dropped_tables WHERE table_id = ?", tableId);
  }
}
