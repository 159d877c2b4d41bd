package dev.tarn.engine.relation;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Lets about as many queries start at once as there are cores, in the order of their arrival.
 *
 * <p>Those that have waited together form a {@link Cohort}, and so share the correction of a stale
 * view. Otherwise each would meet a newer version of a busy table and pay for its own, and the more
 * clients there were, the less work would get done.
 */
public final class Admission {
  // A query that takes longer is no longer waited for.
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private final int places;
  private final ReentrantLock line = new ReentrantLock(true);
  private final Deque<Turn> oldestFirst = new ArrayDeque<>();
  private Cohort gathering = new Cohort();

  public Admission(int places) {
    this.places = places;
  }

  /**
   * Waits for a turn. Give its cohort to one snapshot, and close the turn once rows can be read.
   */
  public Turn enter() {
    Cohort cohort = arrive();
    line.lock();
    try {
      return admit(cohort);
    } finally {
      line.unlock();
    }
  }

  private synchronized Cohort arrive() {
    return gathering.join();
  }

  private synchronized Turn admit(Cohort cohort) {
    while (oldestFirst.size() >= places) {
      long left = oldestFirst.getFirst().started + PATIENCE_NANOS - System.nanoTime();
      if (left <= 0 || !await(left)) {
        oldestFirst.pollFirst();
      }
    }
    if (gathering == cohort) {
      gathering = new Cohort();
    }
    Turn turn = new Turn(cohort);
    oldestFirst.addLast(turn);
    return turn;
  }

  private boolean await(long nanos) {
    try {
      TimeUnit.NANOSECONDS.timedWait(this, nanos);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** One query's place. */
  public final class Turn implements AutoCloseable {
    private final Cohort cohort;
    private final long started = System.nanoTime();

    private Turn(Cohort cohort) {
      this.cohort = cohort;
    }

    public Cohort cohort() {
      return cohort;
    }

    @Override
    public void close() {
      synchronized (Admission.this) {
        oldestFirst.remove(this);
        Admission.this.notifyAll();
      }
    }
  }
}
