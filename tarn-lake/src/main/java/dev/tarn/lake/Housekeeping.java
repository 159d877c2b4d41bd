package dev.tarn.lake;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.task.Daemons;
import dev.tarn.lake.catalog.Retention;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.state.Warehouse;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What an open store does every few seconds: renew leases, clear away dropped tables, prompt
 * upkeep.
 */
final class Housekeeping {
  private static final Logger LOG = LoggerFactory.getLogger(Housekeeping.class);

  private final Warehouse warehouse;
  private final Retention retention;
  private final TableHandles handles;
  private final ScheduledExecutorService timer =
      Executors.newScheduledThreadPool(2, Daemons.named("tarn-timer"));
  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private volatile boolean stopped;

  Housekeeping(Warehouse warehouse, TableHandles handles) {
    this.warehouse = warehouse;
    this.retention = warehouse.catalog().retention();
    this.handles = handles;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Each step reports its own failures.
  void start() {
    // Each tick asks the catalog about every table in use.
    int seconds = warehouse.address().sharedCatalog() ? 5 : 1;
    timer.scheduleWithFixedDelay(this::tend, seconds, seconds, TimeUnit.SECONDS);
    // Upkeep can take longer than a lease lasts, so renewal does not wait for it.
    timer.scheduleWithFixedDelay(this::renewLeases, seconds, seconds, TimeUnit.SECONDS);
  }

  void tick() {
    renewLeases();
    tend();
  }

  /** Returns once no table is being tended. */
  synchronized void stop() {
    stopped = true;
    timer.shutdown();
  }

  /** The drop itself stands, so a failure here only leaves the files for a later try. */
  void removeDroppedTables() {
    attempt(
        "Cannot remove the files of dropped tables yet",
        () -> retention.removableTables().forEach(this::remove));
  }

  private void remove(String id, String location) {
    // The warehouse may have moved since, and a copy must not remove the original's files.
    TableFolder.of(warehouse.files(), location + "/metadata/any").ifPresent(TableFolder::deleteAll);
    retention.forgetRemovedTable(id);
  }

  private void renewLeases() {
    try {
      retention.renew();
    } catch (RuntimeException e) {
      if (!stopped) {
        warn("Cannot renew the leases of running queries", e);
      }
    }
  }

  private synchronized void tend() {
    if (!stopped) {
      attempt("Cannot look for dropped tables", handles::releaseDropped);
      removeDroppedTables();
      handles
          .loaded()
          .forEach(table -> attempt("Cannot look after " + table.name(), table.upkeep()::poke));
    }
  }

  // Any exception would silently end the timer's schedule.
  private void attempt(String what, Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      warn(what, e);
    }
  }

  // The timer meets the same failure again and again.
  private void warn(String what, RuntimeException failure) {
    String message = TarnException.from(failure).getMessage();
    if (warned.add(what + message)) {
      LOG.warn("{}: {}", what, message);
    }
  }
}
