package dev.tarn.server.http;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Lets a bounded number of requests do one kind of work, and tells the others to come back. */
public final class Gate {
  private final int size;
  private final Semaphore places;
  private final Duration wait;
  private final String work;
  private final String setting;

  /** A place, which closing gives back. */
  public interface Place extends AutoCloseable {
    @Override
    void close();
  }

  /**
   * Names the limit for those who are refused.
   *
   * @param wait how long a request waits for a place
   * @param work what those inside are, such as "posts"
   */
  public Gate(int size, Duration wait, String work, String setting) {
    this.size = size;
    this.places = new Semaphore(size, true);
    this.wait = wait;
    this.work = work;
    this.setting = setting;
  }

  public Place enter() {
    try {
      if (places.tryAcquire(wait.toMillis(), TimeUnit.MILLISECONDS)) {
        return places::release;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new TarnException(
        ErrorCode.SERVER_BUSY,
        "The server is at its limit of %d %s at once: try again in a moment, or raise %s",
        size,
        work,
        setting);
  }

  /** Returns whether everyone has left. No one gets in afterwards. */
  boolean awaitEmpty(Duration time) throws InterruptedException {
    return places.tryAcquire(size, time.toMillis(), TimeUnit.MILLISECONDS);
  }
}
