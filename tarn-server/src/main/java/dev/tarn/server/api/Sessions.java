package dev.tarn.server.api;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.Engine;
import dev.tarn.engine.QueryLimits;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.account.Account;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.text.Cells;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The restricted sessions in which HTTP requests run. A new one would plan every view again, so
 * those that no statement has changed are kept for their user's next request.
 */
public final class Sessions implements AutoCloseable {
  private static final int MOST_IDLE = 32;
  private static final Set<String> LEAVE_NO_TRACE =
      Set.of("SELECT", "INSERT", "UPDATE", "DELETE", "EXPLAIN", "SHOW");

  private final Engine engine;
  private final QueryLimits limits;
  private final Deque<Lease> idle = new ArrayDeque<>();
  private final Set<Lease> busy = new HashSet<>();
  private boolean closed;

  /** A user who is dropped and created again is another user. */
  private record Kind(String user, Instant userCreatedAt, boolean logged) {}

  public Sessions(Engine engine, QueryLimits limits) {
    this.engine = engine;
    this.limits = limits;
  }

  /** For a client's own statements. */
  Lease lend(Account account) {
    return lend(new Kind(account.name(), account.createdAt(), true));
  }

  /** For statements that the server writes for a client, which {@code sys.queries} leaves out. */
  Lease lendUnlogged(Account account) {
    return lend(new Kind(account.name(), account.createdAt(), false));
  }

  public synchronized void cancelAll() {
    busy.forEach(Lease::cancel);
  }

  @Override
  public synchronized void close() {
    closed = true;
    idle.forEach(lease -> lease.session.close());
    idle.clear();
  }

  private Lease lend(Kind kind) {
    Lease lease = takeIdle(kind).orElseGet(() -> new Lease(kind));
    synchronized (this) {
      busy.add(lease);
    }
    return lease;
  }

  private synchronized Optional<Lease> takeIdle(Kind kind) {
    Optional<Lease> found = idle.stream().filter(lease -> lease.kind.equals(kind)).findFirst();
    found.ifPresent(idle::remove);
    return found;
  }

  /** Returns the lease whose session is no longer wanted, if any. */
  private synchronized @Nullable Lease takeBack(Lease lease) {
    busy.remove(lease);
    if (closed || lease.changed || lease.cancelled) {
      return lease;
    }
    idle.addFirst(lease);
    return idle.size() > MOST_IDLE ? idle.removeLast() : null;
  }

  /** A session for the length of one request. */
  final class Lease implements AutoCloseable {
    private final Kind kind;
    private final List<String> notices = new ArrayList<>();
    private final Session session;
    private boolean changed;
    private volatile boolean cancelled;

    private Lease(Kind kind) {
      this.kind = kind;
      this.session = engine.session(kind.user(), limits, notices::add);
      if (!kind.logged()) {
        session.keepOutOfHistory();
      }
    }

    Result execute(SourceText statement) {
      return run(() -> session.execute(statement));
    }

    /** The values are given as SQL. */
    Result execute(String sql, List<String> values) {
      return run(() -> session.execute(sql, values));
    }

    /** The text of values, in the session's time zone. */
    Cells cells() {
      return new Cells(session.timeZone());
    }

    /** What the last statement had to say. */
    List<String> notices() {
      return List.copyOf(notices);
    }

    /** Stops the running statement and all later ones. Safe to call from any thread. */
    void cancel() {
      cancelled = true;
      session.cancel();
    }

    @Override
    public void close() {
      Lease unwanted = takeBack(this);
      if (unwanted != null) {
        unwanted.session.close();
      }
    }

    private Result run(Supplier<Result> statement) {
      if (cancelled) {
        throw new TarnException(ErrorCode.CANCELLED, "The request was cancelled");
      }
      notices.clear();
      Result result = statement.get();
      changed |= !LEAVE_NO_TRACE.contains(result.command());
      return result;
    }
  }
}
