package dev.tarn.server;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Store;
import dev.tarn.embedded.Warehouses;
import dev.tarn.embedded.relay.RelayListener;
import dev.tarn.engine.Engine;
import dev.tarn.engine.QueryLimits;
import dev.tarn.engine.account.Accounts;
import dev.tarn.server.api.Api;
import dev.tarn.server.api.Sessions;
import dev.tarn.server.console.Console;
import dev.tarn.server.http.HttpListener;
import dev.tarn.server.http.HttpOptions;
import dev.tarn.server.http.Logins;
import dev.tarn.server.http.Routes;
import dev.tarn.server.iceberg.RestCatalog;
import dev.tarn.server.jobs.Jobs;
import dev.tarn.server.jobs.Pipelines;
import dev.tarn.server.jobs.TableUpkeep;
import dev.tarn.server.jobs.ViewRefresher;
import dev.tarn.server.metrics.Metrics;
import dev.tarn.server.postgres.PostgresOptions;
import dev.tarn.server.postgres.PostgresServer;
import dev.tarn.server.security.Tls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;

/** A running server: its two ports, its background jobs, and the engine behind them. */
public final class Server implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** What is to be closed, the last first. */
  private final Deque<Runnable> opened = new ArrayDeque<>();

  private final Routes routes = new Routes();
  private final Duration grace;
  private final Engine engine;
  private final HttpListener http;

  private final PostgresServer postgres;
  private final RelayListener relay;
  private final Sessions sessions;
  private final Logins logins;
  private final Jobs jobs;
  private final InetAddress address;
  private final boolean secure;
  private final Optional<String> generatedPassword;

  /** Returns once both ports answer. If that fails, nothing is left running. */
  public Server(ServerOptions options, Consumer<String> notices) {
    Settings settings = options.settings().with(Map.of("relay", "false"));
    Path warehouse = options.warehouse();
    this.grace = settings.duration("server.shutdown-grace", Duration.ofSeconds(10));
    this.address = resolve(options.host());
    SSLContext tls = Tls.load(settings, warehouse).orElse(null);
    this.secure = tls != null;
    QueryLimits limits = QueryLimits.from(settings);
    HttpOptions httpOptions =
        HttpOptions.from(settings, new InetSocketAddress(address, options.httpPort()), tls);

    PostgresOptions pgOptions =
        PostgresOptions.from(settings, new InetSocketAddress(address, options.pgPort()), tls);
    refuseSecondServer(warehouse);
    try {
      this.engine = Warehouses.open(warehouse, settings, notices);
      opened.push(engine::close);
      engine.limit(limits);
      options
          .environment()
          .apply("TARN_PASSWORD")
          .ifPresent(given -> useGivenPassword(engine.accounts(), given, notices));
      Store store = engine.store();
      this.sessions = new Sessions(engine, limits);
      opened.push(sessions::close);
      this.logins = new Logins(engine.accounts(), Clock.systemUTC());
      RestCatalog catalog = new RestCatalog(store, logins);
      opened.push(catalog::close);
      this.http = new HttpListener(httpOptions);
      opened.push(http::close);
      this.postgres = PostgresServer.start(engine, pgOptions);
      opened.push(postgres::close);

      this.relay = listenForCommands(warehouse, store);
      opened.push(relay::close);
      this.jobs =
          new Jobs(
              new Pipelines(options.pipelines(), store, warehouse, options.environment(), notices),
              new ViewRefresher(engine),
              new TableUpkeep(store, settings));
      opened.push(() -> jobs.stop(PATIENCE));

      Metrics metrics = new Metrics(store, jobs, postgres);

      new Api(store, sessions, logins, jobs, metrics, httpOptions).addTo(routes);
      catalog.addTo(routes);
      Console.addTo(routes);
      http.start(routes, logins, metrics);
      // Last, so that a start that fails cannot use up the one showing of the password.
      this.generatedPassword = engine.accounts().bootstrap(null);
      opened.push(this::drain);
    } catch (RuntimeException | Error failure) {
      try {
        close();
      } catch (RuntimeException also) {
        failure.addSuppressed(also);
      }
      throw failure;
    }
  }

  public Engine engine() {
    return engine;
  }

  /** The password of the user {@code tarn}, if this start has made one up. */
  public Optional<String> generatedPassword() {
    return generatedPassword;
  }

  /** The address under which this machine reaches the server, as a URL writes it. */
  public String host() {
    InetAddress reachable =
        address.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address;
    String text = new InetSocketAddress(reachable, 0).getHostString();
    return text.contains(":") ? "[" + text + "]" : text;
  }

  public int pgPort() {
    return postgres.port();
  }

  public URI url() {
    return URI.create((secure ? "https://" : "http://") + host() + ":" + http.port());
  }

  /** Whether passwords and rows can cross a network unencrypted. */
  public boolean isExposed() {
    return !secure && !address.isLoopbackAddress();
  }

  /** A link that signs a user in to the console, once. Empty if there is no such user. */
  public Optional<URI> consoleLink(String user) {
    return engine
        .accounts()
        .find(user)
        .map(account -> url().resolve("/#token=" + logins.issueToken(account)));
  }

  /** Lets the work under way finish, commits what the pipelines have read, and checkpoints. */
  @Override
  public synchronized void close() {
    Runnable last = opened.poll();
    if (last != null) {
      // However one part ends, the engine must get to its checkpoints.
      try (Closer rest = this::close) {
        last.run();
      }
    }
  }

  Routes routes() {
    return routes;
  }

  private void drain() {
    long deadline = System.nanoTime() + grace.toNanos();
    Supplier<Duration> left = () -> Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
    http.refuseNewRequests();
    postgres.drain(left.get());

    if (!http.awaitRequests(left.get())) {
      sessions.cancelAll();
      http.awaitRequests(Duration.ofSeconds(5));
    }
    relay.drain(left.get());
  }

  /** Runs before any port is open, since a client that knows the password may be waiting. */
  private static void useGivenPassword(
      Accounts accounts, String password, Consumer<String> notices) {
    if (accounts.bootstrap(password).isEmpty()
        && accounts.authenticate("tarn", password).isEmpty()) {
      notices.accept(
          "TARN_PASSWORD is not the password of the user tarn, since only the first start takes it."
              + " To change that, run ALTER USER tarn PASSWORD '...' in tarn sql.");
    }
  }

  private static InetAddress resolve(String host) {
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw new TarnException(
          ErrorCode.SERVER_FAILED,
          e,
          "There is no host '%s': give --host an address of this machine, or 0.0.0.0 for all",
          host);
    }
  }

  private static void refuseSecondServer(Path warehouse) {
    if (RelayListener.isServed(warehouse)) {
      throw new TarnException(
          ErrorCode.SERVER_FAILED,
          "Another server is running on %s: use that one, or stop it first",
          warehouse);
    }
  }

  private static RelayListener listenForCommands(Path warehouse, Store store) {
    try {
      return RelayListener.start(warehouse, store);
    } catch (IOException e) {
      throw new TarnException(
          ErrorCode.SERVER_FAILED,
          e,
          "Cannot make the socket server.sock in %s (%s): keep the warehouse on a local disk",
          warehouse,
          e.getMessage());
    }
  }

  private interface Closer extends AutoCloseable {
    @Override
    void close();
  }
}
