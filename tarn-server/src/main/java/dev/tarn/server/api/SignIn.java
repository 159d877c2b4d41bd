package dev.tarn.server.api;

import dev.tarn.core.table.Names;
import dev.tarn.engine.account.Account;
import dev.tarn.server.http.Exchange;
import dev.tarn.server.http.Logins;
import java.io.IOException;

/** Gives out tokens, so that the console need not keep a password. */
record SignIn(Logins logins) {

  /** Who a caller is, and with a new token also that. */
  record Identity(String user, String role, String token, long expiresIn) {}

  /** A token that is traded for a new one ends, so one that was in a link works once. */
  void start(Exchange exchange) throws IOException {
    Account account = exchange.account();
    logins.revokeToken(exchange);
    exchange.sendJson(
        new Identity(
            account.name(),
            Names.fold(account.role().name()),
            logins.issueToken(account),
            Logins.TOKEN_LIFE.toSeconds()));
  }

  void end(Exchange exchange) {
    logins.revokeToken(exchange);
    exchange.setStatus(204);
  }
}
