package dev.tarn.server.jobs;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Session;
import dev.tarn.engine.view.AnalyticalViews;
import dev.tarn.server.threads.ServerThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** Refreshes every analytical view in the background, several at once. */
public final class ViewRefresher {
  private static final int THREADS = Math.max(4, Runtime.getRuntime().availableProcessors() / 2);
  private static final Duration TICK = Duration.ofMillis(25);

  private final Engine engine;
  private final Map<String, ViewJob> byId = new ConcurrentHashMap<>();
  private final Set<Session> sessions = ConcurrentHashMap.newKeySet();
  private final BlockingDeque<Session> idle = new LinkedBlockingDeque<>();
  private final ExecutorService threads =
      Executors.newFixedThreadPool(THREADS, ServerThreads.named("tarn-refresh"));
  private final Health listing = new Health("Listing the views");
  private final ScheduledExecutorService timer;
  private @Nullable Long listedAt;
  private volatile boolean stopping;

  /** Starts at once. */
  public ViewRefresher(Engine engine) {
    this.engine = engine;
    this.timer = listing.repeat(TICK, "tarn-refresh-timer", this::tick);
  }

  /** By the view's name. */
  public List<RefreshStatus> statuses() {
    List<RefreshStatus> statuses = new ArrayList<>();
    for (ViewJob job : byId.values()) {
      try {
        statuses.add(job.status());
      } catch (TarnException e) {
        if (e.code() != ErrorCode.TABLE_NOT_FOUND && !job.isFailing()) {
          throw e;
        }
      }
    }
    statuses.sort(Comparator.comparing(RefreshStatus::view));
    return statuses;
  }

  long failingCount() {
    return byId.values().stream().filter(ViewJob::isFailing).count()
        + (listing.problem() == null ? 0 : 1);
  }

  /** Cancels the refreshes that are under way, which leaves their views as they were. */
  void stop(Duration patience) {
    stopping = true;
    ServerThreads.finish(timer, patience);
    long deadline = System.nanoTime() + patience.toNanos();
    do {
      sessions.forEach(Session::cancel);
    } while (!ServerThreads.finish(threads, TICK) && System.nanoTime() < deadline);
    idle.forEach(Session::close);
  }

  private void tick() {
    Store store = engine.store();
    long version = store.catalogVersion();
    if (listedAt == null || listedAt != version) {
      list(store);
      listedAt = version;
    }
    for (ViewJob job : byId.values()) {
      if (job.claim()) {
        threads.execute(() -> run(job));
      } else {
        job.giveWayToDrop();
      }
    }
  }

  private void list(Store store) {
    Set<String> ids = new HashSet<>();
    for (Table table : store.ownTables()) {
      ids.add(table.id());
      if (!byId.containsKey(table.id()) && isView(table)) {
        byId.put(table.id(), new ViewJob(store, table));
      }
    }
    byId.keySet().retainAll(ids);
  }

  // A table that cannot be read must not keep the views from being refreshed. Upkeep reports it.
  private static boolean isView(Table table) {
    try {
      return AnalyticalViews.isView(table);
    } catch (TarnException unreadable) {
      return false;
    }
  }

  // The session that was used last is taken first, since it has the views' plans at hand.
  private void run(ViewJob job) {
    if (stopping) {
      return;
    }
    Session session = idle.pollFirst();
    if (session == null) {
      session = engine.session(notice -> {});
      sessions.add(session);
    }
    try {
      job.run(session);
    } finally {
      idle.addFirst(session);
    }
  }
}
