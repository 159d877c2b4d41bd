package dev.tarn.server.iceberg;

import dev.tarn.core.error.TarnException;
import dev.tarn.engine.account.Account;
import dev.tarn.server.http.Exchange;
import dev.tarn.server.http.Logins;
import dev.tarn.server.http.Refusal;
import dev.tarn.server.http.Routes;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.eclipse.jetty.util.UrlEncoded;

/** OAuth's client credentials, which is how Spark, Trino and PyIceberg send a password. */
record TokenEndpoint(Logins logins) implements Routes.Endpoint {
  private static final String EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";

  record Token(String accessToken, String tokenType, long expiresIn, String issuedTokenType) {}

  record Failure(String error, String errorDescription) {}

  @Override
  public void answer(Exchange exchange) throws IOException {
    try {
      String token = logins.issueToken(account(exchange, form(exchange.smallText())));
      exchange.sendJson(
          new Token(
              token,
              "bearer",
              Logins.TOKEN_LIFE.toSeconds(),
              "urn:ietf:params:oauth:token-type:access_token"));
    } catch (TarnException | Refusal e) {
      Refusal refusal = Refusal.of(e);
      exchange.setStatus(refusal);
      exchange.sendJson(
          new Failure(
              refusal.status() == 401 ? "invalid_client" : "invalid_request",
              refusal.error().getMessage()));
    }
  }

  private Account account(Exchange exchange, Map<String, String> form) {
    return switch (form.getOrDefault("grant_type", "")) {
      case "client_credentials" ->
          form.containsKey("client_secret")
              ? logins.byPassword(
                  exchange, form.getOrDefault("client_id", ""), form.get("client_secret"))
              : logins.of(exchange);
      case EXCHANGE -> logins.of(exchange);
      default -> throw Refusal.badRequest("Use the grant_type client_credentials");
    };
  }

  private static Map<String, String> form(String body) {
    Map<String, String> fields = new HashMap<>();
    try {
      UrlEncoded.decodeUtf8To(body, 0, body.length(), fields::put, false, false, false);
    } catch (IllegalArgumentException e) {
      throw Refusal.badRequest("The form is not percent-encoded");
    }
    return fields;
  }
}
