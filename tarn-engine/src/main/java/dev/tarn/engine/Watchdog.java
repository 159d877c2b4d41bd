package dev.tarn.engine;

import dev.tarn.core.task.Daemons;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Looks in on every session a few times a second, so that a statement need not set a timer. */
final class Watchdog implements AutoCloseable {
  private static final long PERIOD_MILLIS = 50;

  private final Set<Activity> watched = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("tarn-statement-watchdog"));

  Watchdog() {
    var unused =
        timer.scheduleWithFixedDelay(
            () -> watched.forEach(Watchdog::look),
            PERIOD_MILLIS,
            PERIOD_MILLIS,
            TimeUnit.MILLISECONDS);
  }

  void add(Activity activity) {
    watched.add(activity);
  }

  void remove(Activity activity) {
    watched.remove(activity);
  }

  private static void look(Activity activity) {
    try {
      activity.watch();
    } catch (RuntimeException closedMeanwhile) {
      // An exception would end the schedule, and with it every session's limit.
    }
  }

  @Override
  public void close() {
    timer.shutdown();
  }
}
