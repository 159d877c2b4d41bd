package dev.tarn.engine.relation;

import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Statements that read the same version of each table. All of them began before any version was
 * opened, so each still sees every commit that came before it. Safe for many threads.
 */
public final class Cohort {
  private final Map<String, TableVersion> shared = new HashMap<>();
  private final List<TableVersion> opened = new ArrayList<>();
  private int members;

  /** Only before any member has asked for a version. */
  synchronized Cohort join() {
    members++;
    return this;
  }

  /** Stays open until the last member has left. */
  TableVersion version(Table table) {
    synchronized (this) {
      TableVersion known = shared.get(table.id());
      if (known != null) {
        return known;
      }
    }
    // Outside the lock, so that a store that is slow to answer holds up no one else.
    TableVersion version = table.current();
    synchronized (this) {
      opened.add(version);
      // Other stores' versions remember what they have fetched, for one thread.
      return version.isRemote() || table.isForeign()
          ? version
          : shared.computeIfAbsent(table.id(), id -> version);
    }
  }

  synchronized void leave() {
    if (--members == 0) {
      opened.forEach(TableVersion::close);
    }
  }
}
