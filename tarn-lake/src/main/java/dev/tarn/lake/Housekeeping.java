package dev.tarn.lake;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.CacheStatistics;
import dev.tarn.core.store.Documents;
import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.QueryLog;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.DefinitionRules;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.task.Cluster;
import dev.tarn.core.task.Daemons;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.lake.catalog.Catalog;
import dev.tarn.lake.catalog.Retention;
import dev.tarn.lake.commit.SnapshotCommit;
import dev.tarn.lake.foreign.ForeignTables;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.StorageAddress;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.io.WarehouseFiles;
import dev.tarn.lake.io.Workers;
import dev.tarn.lake.state.Lazy;
import dev.tarn.lake.state.LogPolicy;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.Tuning;
import dev.tarn.lake.state.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What an open store does every few seconds: renew leases, clear away dropped tables, prompt upkeep. */
final class Housekeeping {
  private static final Logger LOG = LoggerFactory.getLogger(Housekeeping.class);

  private final Warehouse warehouse;
  private final Retention retention;
  private final TableHandles handles;
  private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(2, Daemons.named("tarn-timer"));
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
    attempt("Cannot remove the files of dropped tables yet", () -> retention.removableTables().forEach(this::remove));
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
      handles.loaded().forEach(table -> attempt("Cannot look after " + table.name(), table.upkeep()::poke));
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
