package dev.tarn.server.jobs;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableOptions;
import dev.tarn.engine.Session;
import dev.tarn.engine.view.DropNotice;
import dev.tarn.engine.view.RefreshRequest;
import dev.tarn.engine.view.ViewStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Keeps one analytical view within its {@code 'refresh.interval'} of its tables. */
final class ViewJob {
  private static final RefreshRequest AS_NEEDED = new RefreshRequest(false, null, null);

  /** Without an interval of its own, a slow view rests this many times as long as it works. */
  private static final int REST_FACTOR = 4;

  private static final Duration DROP_CHECKS = Duration.ofMillis(500);

  private final Store store;
  private final Table table;
  private final Health health;
  private final AtomicBoolean claimed = new AtomicBoolean();
  private final AtomicLong refreshes = new AtomicLong();
  private volatile long dueNanos = System.nanoTime();
  private volatile List<TableName> bases = List.of();
  private volatile @Nullable Caught caught;
  private volatile Duration lastRefresh = Duration.ZERO;

  private @Nullable Session working;
  private long dropCheckNanos;

  /** The view has all that a refresh can give it of these versions, which were current then. */
  private record Caught(List<String> versions, Instant at) {}

  ViewJob(Store store, Table table) {
    this.store = store;
    this.table = table;
    this.health = new Health("The refresh of " + table.name());
  }

  /** Whether it is due and not running. If so, the caller must {@link #run} it. */
  boolean claim() {
    return System.nanoTime() - dueNanos >= 0 && claimed.compareAndSet(false, true);
  }

  void run(Session session) {
    long start = System.nanoTime();
    Duration next = Duration.ofSeconds(1);
    workIn(session);
    try {
      TableDefinition definition = table.definition();
      Duration interval = TableOptions.of(definition).refreshInterval();
      if (interval != null) {
        catchUp(session);
        // The next refresh must end, not start, within the interval.
        next = interval.minus(lastRefresh);
        if (!definition.properties().containsKey(TableOptions.REFRESH_INTERVAL)) {
          Duration rested =
              Duration.ofNanos(System.nanoTime() - start).multipliedBy(1 + REST_FACTOR);
          next = next.compareTo(rested) < 0 ? rested : next;
        }
      }
      health.succeed();
    } catch (RuntimeException | Error e) {
      if (!isExpected(e)) {
        next = health.fail(e).plusNanos(System.nanoTime() - start);
      }
    } finally {
      workIn(null);
      dueNanos = start + next.toNanos();
      claimed.set(false);
    }
  }

  /** Cancels a long refresh that keeps someone from dropping the view. */
  synchronized void giveWayToDrop() {
    Session session = working;
    if (session != null && System.nanoTime() - dropCheckNanos > DROP_CHECKS.toNanos()) {
      dropCheckNanos = System.nanoTime();
      if (DropNotice.isGiven(store, table)) {
        session.cancel();
      }
    }
  }

  RefreshStatus status() {
    Duration interval = TableOptions.of(table.definition()).refreshInterval();
    Caught last = caught;
    Double lag = null;
    if (last != null) {
      lag =
          last.versions().equals(versions())
              ? 0
              : seconds(Duration.between(last.at(), Instant.now()));
    }
    return new RefreshStatus(
        table.name().toString(),
        interval == null ? null : seconds(interval),
        lag,
        refreshes.get(),
        seconds(lastRefresh),
        health.failures(),
        health.problem());
  }

  boolean isFailing() {
    return health.problem() != null;
  }

  private synchronized void workIn(@Nullable Session session) {
    working = session;
    dropCheckNanos = System.nanoTime();
  }

  private void catchUp(Session session) {
    if (bases.isEmpty()) {
      bases = session.views().status(table.name()).bases();
    }
    Caught last = caught;
    Instant now = Instant.now();
    List<String> versions = versions();
    if (last == null || !last.versions().equals(versions)) {
      // An invalid view is refreshed too, for the failure that says what to do about it.
      if (last != null || session.views().status(table.name()).state() != ViewStatus.State.FRESH) {
        session.views().refresh(table.name(), AS_NEEDED);
        lastRefresh = Duration.between(now, Instant.now());
        refreshes.incrementAndGet();
      }
    }
    caught = new Caught(versions, now);
  }

  private List<String> versions() {
    List<String> versions = new ArrayList<>();
    for (TableName name : bases) {
      Table base = store.table(name).orElse(null);
      if (base != null) {
        try (TableVersion version = base.current()) {
          versions.add(base.id() + "@" + version.number());
        }
      }
    }
    return versions;
  }

  /** The view is gone, the server is stopping, or a view that it reads is about to be loaded. */
  private boolean isExpected(Throwable failure) {
    return switch (TarnException.from(failure).code()) {
      case VIEW_NOT_FOUND, CANCELLED, VIEW_NOT_REFRESHED -> true;
      case TABLE_NOT_FOUND ->
          store.table(table.name()).filter(now -> now.id().equals(table.id())).isEmpty();
      default -> false;
    };
  }

  private static double seconds(Duration time) {
    return time.toMillis() / 1000.0;
  }
}
