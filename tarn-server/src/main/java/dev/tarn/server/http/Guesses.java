package dev.tarn.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Bounds how fast one address can try passwords for one user: a few at once, and then one for each
 * pause. A right password waits too, since its answer would tell the others apart.
 */
final class Guesses {
  static final int FREE = 10;
  static final Duration PAUSE = Duration.ofSeconds(5);
  private static final int MOST_CALLERS = 10_000;

  private final InstantSource clock;
  private final String salt = UUID.randomUUID().toString();
  private final Map<String, Debt> byCaller = new LinkedHashMap<>(16, 0.75f, true);

  /** Each wrong password adds one pause to the time at which all are forgotten. */
  private record Debt(Instant paidAt, String lastGuess) {}

  Guesses(InstantSource clock) {
    this.clock = clock;
  }

  /** Fails while the caller has to wait. */
  synchronized void requireTurn(String address, String user) {
    Debt debt = byCaller.get(caller(address, user));
    if (debt == null) {
      return;
    }
    Instant turn = debt.paidAt().minus(PAUSE.multipliedBy(FREE - 1));
    long millis = Duration.between(clock.instant(), turn).toMillis();
    if (millis > 0) {
      throw new TarnException(
          ErrorCode.SERVER_BUSY,
          "Too many wrong passwords for this user came from your address: try again in %d s",
          (millis + 999) / 1000);
    }
  }

  synchronized void noteWrong(String address, String user, String password) {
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
    try {
      return Base64.getEncoder()
          .encodeToString(
              MessageDigest.getInstance("SHA-256").digest((salt + text).getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
