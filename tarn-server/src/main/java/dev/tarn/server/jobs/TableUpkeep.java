package dev.tarn.server.jobs;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.server.threads.ServerThreads;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/**
 * Makes the server answer for every table's upkeep. A store compacts, checkpoints and expires only
 * the tables whose writer its process has held, so this holds each once.
 *
 * <p>With a shared catalog it holds none, since another machine may be writing any of them.
 */
public final class TableUpkeep {
  private final Supplier<List<Table>> tables;
  private final Set<String> adopted = new HashSet<>();
  private final Map<String, Health> failing = new ConcurrentHashMap<>();
  private final ScheduledExecutorService timer;
  private volatile boolean stopping;

  /** Starts at once. */
  public TableUpkeep(Store store, Settings settings) {
    this.tables = settings.get("catalog.uri").isPresent() ? List::of : store::ownTables;
    this.timer =
        new Health("Listing the tables").repeat(Duration.ofSeconds(2), "tarn-tend", this::tick);
  }

  long failingCount() {
    return failing.size();
  }

  void stop(Duration patience) {
    stopping = true;
    ServerThreads.finish(timer, patience);
  }

  synchronized void tick() {
    Set<String> ids = new HashSet<>();
    for (Table table : tables.get()) {
      ids.add(table.id());
      if (!stopping && !adopted.contains(table.id())) {
        adopt(table);
      }
    }
    adopted.retainAll(ids);
    failing.keySet().retainAll(ids);
  }

  private void adopt(Table table) {
    try {
      // A Kudu cluster looks after its own tables.
      if (table.icebergMetadata().isPresent()) {
        table.writer().close();
      }
      adopted.add(table.id());
      failing.remove(table.id());
    } catch (RuntimeException e) {
      switch (TarnException.from(e).code()) {
        // Whoever holds it does its upkeep meanwhile.
        case TABLE_LOCKED, TABLE_NOT_FOUND -> {}

        default ->
            failing
                .computeIfAbsent(table.id(), id -> new Health("The upkeep of " + table.name()))
                .fail(e);
      }
    }
  }
}
