package dev.tarn.engine.system;

import dev.tarn.core.store.QueryLog;
import dev.tarn.core.task.Daemons;
import dev.tarn.engine.parse.Secrets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * The statements of all sessions. They reach the catalog in the background, so that a query never
 * waits for a write, nor fails with one.
 */
public final class QueryHistory implements AutoCloseable {
  private static final int MOST_PENDING = 10_000;
  private static final int LONGEST_STATEMENT = 100_000;
  private static final long FLUSH_SECONDS = 1;

  private final QueryLog log;
  private final Deque<QueryLog.Entry> pending = new ArrayDeque<>();
  private final Object flushing = new Object();
  private final ScheduledExecutorService flusher =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("tarn-query-history"));

  public QueryHistory(QueryLog log) {
    this.log = log;
    var unused =
        flusher.scheduleWithFixedDelay(this::flush, FLUSH_SECONDS, FLUSH_SECONDS, TimeUnit.SECONDS);
  }

  /** A statement as the history keeps it. */
  public static String keptText(String sql) {
    return sql.length() <= LONGEST_STATEMENT
        ? Secrets.mask(sql)
        : Secrets.mask(sql.substring(0, LONGEST_STATEMENT)) + " [cut short]";
  }

  public void add(QueryLog.Entry entry) {
    synchronized (pending) {
      if (pending.size() == MOST_PENDING) {
        pending.removeFirst();
      }
      pending.addLast(entry);
    }
  }

  /** The log, with every finished statement in it. */
  QueryLog log() {
    flush();
    return log;
  }

  @Override
  public void close() {
    flusher.shutdown();
    flush();
  }

  private void flush() {
    synchronized (flushing) {
      List<QueryLog.Entry> entries;
      synchronized (pending) {
        entries = List.copyOf(pending);
        pending.clear();
      }
      try {
        if (!entries.isEmpty()) {
          log.add(entries);
        }
      } catch (RuntimeException unwritable) {
        // A full or read-only warehouse still answers queries; it only forgets them.
      }
    }
  }
}
