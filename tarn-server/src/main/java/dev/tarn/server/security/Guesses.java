package dev.tarn.server.security;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Bounds how fast one address can try passwords for one user: a few at once, and then one for each
 * pause. A right password waits too, since its answer would tell the others apart.
 */
public final class Guesses {
  static final int FREE = 10;
  static final Duration PAUSE = Duration.ofSeconds(5);
  static final Duration LONGEST_QUEUE = Duration.ofSeconds(15);
  private static final int MOST_CALLERS = 10_000;

  private final InstantSource clock;
  private final String salt = UUID.randomUUID().toString();
  private final Map<String, Debt> byCaller = new LinkedHashMap<>(16, 0.75f, true);

  /** Each wrong password adds one pause to the time at which all are forgotten. */
  private record Debt(Instant paidAt, String lastGuess) {}

  public Guesses(InstantSource clock) {
    this.clock = clock;
  }

  /** Fails while the caller has to wait. */
  public synchronized void requireTurn(String address, String user) {
    var unused = timeUntilTurn(address, user, Duration.ZERO);
  }

  /**
   * Queues an attempt whose password the server never sees, and returns how long its verdict must
   * be held back. A repeat of an old password looks like a new guess here, so refusing all but one
   * in each pause would let a stale client take every turn.
   */
  public synchronized Duration queue(String address, String user, boolean isRight) {
    Duration wait = timeUntilTurn(address, user, LONGEST_QUEUE);
    if (!isRight) {
      noteWrong(address, user, UUID.randomUUID().toString());
    }
    return wait;
  }

  private Duration timeUntilTurn(String address, String user, Duration patience) {
    Debt debt = byCaller.get(caller(address, user));
    if (debt == null) {
      return Duration.ZERO;
    }
    Instant turn = debt.paidAt().minus(PAUSE.multipliedBy(FREE - 1));
    Duration wait = Duration.between(clock.instant(), turn);
    long millis = wait.minus(patience).toMillis();
    if (millis > 0) {
      throw new TarnException(
          ErrorCode.SERVER_BUSY,
          "Too many wrong passwords for this user came from your address: try again in %d s",
          (millis + 999) / 1000);
    }
    return wait.isNegative() ? Duration.ZERO : wait;
  }

  public synchronized void noteWrong(String address, String user, String password) {
    String caller = caller(address, user);
    String guess = digest(password);
    Instant now = clock.instant();
    Debt debt = byCaller.getOrDefault(caller, new Debt(now, ""));
    // A dashboard that repeats an old password learns nothing, and must not lock its user out.
    if (!debt.lastGuess().equals(guess)) {
      Instant start = debt.paidAt().isAfter(now) ? debt.paidAt() : now;
      byCaller.put(caller, new Debt(start.plus(PAUSE), guess));
    }
    if (byCaller.size() > MOST_CALLERS) {
      byCaller.remove(byCaller.keySet().iterator().next());
    }
  }

  /** A hash, since the client chooses how long a name is. */
  private String caller(String address, String user) {
    return digest(address + " " + Names.fold(user));
  }

  private String digest(String text) {
    return Sha256.of(salt + text);
  }
}
