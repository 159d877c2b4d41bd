package dev.tarn.server.http;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.engine.account.Account;
import dev.tarn.engine.account.Accounts;
import dev.tarn.server.security.Guesses;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Finds who is calling, by a password or by a token that a password has earned. Tokens live in
 * memory, and end with a change of their user's password. There are no cookies, so a browser never
 * adds a token to another site's request.
 */
public final class Logins {
  public static final Duration TOKEN_LIFE = Duration.ofHours(12);

  private static final int MOST_TOKENS = 10_000;

  private final Accounts accounts;
  private final Clock clock;
  private final Guesses guesses;
  private final SecureRandom random = new SecureRandom();
  private final Map<String, Login> byToken = new LinkedHashMap<>(16, 0.75f, true);

  private record Login(Account account, Instant end) {}

  public Logins(Accounts accounts, Clock clock) {
    this.accounts = accounts;
    this.clock = clock;
    this.guesses = new Guesses(clock);
  }

  /** The account that a request's {@code Authorization} header proves. */
  public Account of(Exchange exchange) {
    String header = exchange.header("Authorization").orElse("");
    if (isBearer(header)) {
      return byToken(credentials(header));
    }
    if (!Names.fold(header).startsWith("basic ")) {
      throw failed("This request needs a user and a password, as with curl -u tarn");
    }
    String pair;
    try {
      pair = new String(Base64.getDecoder().decode(credentials(header)), StandardCharsets.UTF_8);
    } catch (IllegalArgumentException e) {
      throw failed("The Authorization header is not Base64 after the word Basic");
    }
    String[] parts = pair.split(":", 2);
    return byPassword(exchange, parts[0], parts.length > 1 ? parts[1] : "");
  }

  public Account byPassword(Exchange exchange, String user, String password) {
    guesses.requireTurn(exchange.clientAddress(), user);
    Account account = accounts.authenticate(user, password).orElse(null);
    if (account == null) {
      guesses.noteWrong(exchange.clientAddress(), user, password);
      throw failed("The user or the password is wrong");
    }
    return account;
  }

  private Account byToken(String token) {
    Login login;
    synchronized (byToken) {
      login = byToken.get(token);
    }
    if (login == null || clock.instant().isAfter(login.end())) {
      throw failed("The token is unknown or has expired: sign in again");
    }
    return renewed(login.account());
  }

  /** The account as it is now, unless it was dropped or has another password. */
  public Account renewed(Account account) {
    return accounts
        .find(account.name())
        .filter(now -> now.verifier().equals(account.verifier()))
        .orElseThrow(() -> failed("The account has changed: sign in again"));
  }

  public String issueToken(Account account) {
    byte[] secret = new byte[32];
    random.nextBytes(secret);
    String token = Base64.getUrlEncoder().withoutPadding().encodeToString(secret);
    synchronized (byToken) {
      byToken.put(token, new Login(account, clock.instant().plus(TOKEN_LIFE)));
      if (byToken.size() > MOST_TOKENS) {
        byToken.remove(byToken.keySet().iterator().next());
      }
    }
    return token;
  }

  /** Ends the token with which a request was made, if it was made with one. */
  public void revokeToken(Exchange exchange) {
    synchronized (byToken) {
      byToken.remove(credentials(exchange.header("Authorization").orElse("")));
    }
  }

  static boolean isBearer(String header) {
    return Names.fold(header).startsWith("bearer ");
  }

  private static String credentials(String header) {
    return header.substring(header.indexOf(' ') + 1).strip();
  }

  private static TarnException failed(String message) {
    return new TarnException(ErrorCode.AUTHENTICATION_FAILED, "%s", message);
  }
}
