package dev.tarn.server.http;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.engine.account.Account;
import dev.tarn.engine.account.Role;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes each request through the guards to its endpoint, and turns failures into responses. */
final class Dispatcher extends Handler.Abstract {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final String HEALTH = "/health";

  /** Pages run only the server's own scripts, and no text can become markup. */
  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
              + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
              + " require-trusted-types-for 'script'; trusted-types 'none'",
          "X-Content-Type-Options",
          "nosniff",
          "Referrer-Policy",
          "same-origin",
          "Cross-Origin-Resource-Policy",
          "same-origin",
          "Cache-Control",
          "no-store");

  private final Routes routes;
  private final Logins logins;
  private final SiteGuard guard;
  private final Gate requests;
  private final HttpListener.Observer observer;
  private volatile boolean draining;

  Dispatcher(HttpOptions options, Routes routes, Logins logins, HttpListener.Observer observer) {
    this.routes = routes;
    this.logins = logins;
    this.guard = new SiteGuard(options);
    this.requests =
        new Gate(options.maxRequests(), Duration.ZERO, "HTTP requests", HttpOptions.MAX_REQUESTS);
    this.observer = observer;
  }

  void refuseNewRequests() {
    draining = true;
  }

  boolean awaitRequests(Duration time) throws InterruptedException {
    return requests.awaitEmpty(time);
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    long start = System.nanoTime();
    // A client that waits for a slow query is not idle. One that stalls a read or a write still is.
    request.addIdleTimeoutListener(timeout -> false);
    Exchange exchange = exchange(request, response);
    String path = Objects.toString(request.getHttpURI().getPath(), "");
    String pattern = "other";
    try {
      try {
        Routes.Match match = find(request.getMethod(), path, exchange);
        pattern = match.route().pattern();
        answer(match, exchange);
      } catch (RuntimeException | Error failure) {
        refuse(path, exchange, failure);
      }
      callback.succeeded();
    } catch (IOException | RuntimeException cutShort) {
      // Without its last chunk, no client takes the body for a whole one.
      callback.failed(cutShort);
    }
    observer.answered(pattern, response.getStatus(), Duration.ofNanos(System.nanoTime() - start));
    return true;
  }

  /** Answers what Jetty itself refuses, such as a request that is not HTTP. */
  boolean handleMalformed(Request request, Response response, Callback callback) {
    int status = response.getStatus();
    Refusal refusal =
        new Refusal(
            status,
            status == 414 || status == 431 ? ErrorCode.LIMIT_EXCEEDED : ErrorCode.INVALID_REQUEST,
            "The request cannot be read: %s",
            request.getAttribute(ErrorHandler.ERROR_MESSAGE));
    try {
      byte[] body = Json.MAPPER.writeValueAsBytes(Map.of("error", refusal.detail()));
      exchange(request, response).setHeader("Content-Type", Json.TYPE);
      response.write(true, ByteBuffer.wrap(body), callback);
    } catch (IOException e) {
      callback.failed(e);
    }
    return true;
  }

  private Exchange exchange(Request request, Response response) {
    Exchange exchange = new Exchange(request, response, () -> draining);
    HEADERS.forEach(exchange::setHeader);
    return exchange;
  }

  private Routes.Match find(String method, String path, Exchange exchange) {
    List<Routes.Match> matches = routes.at(path);
    if (matches.isEmpty()) {
      throw new Refusal(
          404,
          ErrorCode.INVALID_REQUEST,
          "There is nothing at %s: /api/openapi.json lists the requests",
          path);
    }
    for (Routes.Match match : matches) {
      Routes.Route route = match.route();
      // Other responses may be endless, and without a body no write finds that the client is gone.
      boolean headOfPage =
          method.equals("HEAD") && route.method().equals("GET") && route.role() == null;
      if (route.method().equals(method) || headOfPage) {
        return match;
      }
    }
    String allowed = matches.stream().map(match -> match.route().method()).collect(joining(", "));
    exchange.setHeader("Allow", allowed);
    throw new Refusal(405, ErrorCode.INVALID_REQUEST, "%s takes %s, not %s", path, allowed, method);
  }

  private void answer(Routes.Match match, Exchange exchange) throws IOException {
    Routes.Route route = match.route();
    if (draining) {
      throw new Refusal(
          503, ErrorCode.SERVER_BUSY, "The server is stopping: try again when it is back");
    }
    // A load balancer asks under any name, and most needs an answer when the server is busy.
    boolean health = route.pattern().equals(HEALTH);
    Role role = route.role();
    if (!health) {
      guard.checkHost(exchange);
    }
    if (role != null || !route.method().equals("GET")) {
      guard.checkOrigin(exchange);
    }
    try (Gate.Place place = health ? null : requests.enter()) {
      Account account = null;
      if (role != null) {
        account = logins.of(exchange);
        account.require(role, route.method() + " " + route.pattern());
      }
      exchange.admit(match.values(), account);
      route.endpoint().answer(exchange);
      exchange.reply().finish();
    }
  }

  private void refuse(String path, Exchange exchange, Throwable failure) throws IOException {
    Refusal refusal = Refusal.of(failure);
    if (refusal.status() == 500) {
      LOG.warn("An HTTP request failed", failure);
    }
    if (exchange.reply().hasStarted()) {
      throw refusal;
    }
    exchange.reply().rewind(0);
    exchange.setStatus(refusal);
    exchange.sendJson(routes.failureBody(path, refusal));
    exchange.reply().finish();
  }
}
