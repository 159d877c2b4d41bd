package dev.tarn.server.http;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.server.threads.ServerThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP port. */
public final class HttpListener implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HttpListener.class);
  private static final Duration IDLE = Duration.ofSeconds(60);
  private static final int SPARE_THREADS = 32;
  private static final int CONNECTIONS_PER_REQUEST = 8;

  private final Server jetty;
  private final ServerConnector connector;
  private final HttpOptions options;
  private @Nullable Dispatcher dispatcher;

  /** Is told of every response. */
  public interface Observer {
    void answered(String route, int status, Duration elapsed);
  }

  /** Takes the port, and leaves clients waiting until {@link #start}. */
  public HttpListener(HttpOptions options) {
    this.options = options;
    ThreadFactory threads = ServerThreads.named("tarn-http");
    this.jetty =
        new Server(
            new QueuedThreadPool(options.maxRequests() + SPARE_THREADS, 4) {
              @Override
              public Thread newThread(Runnable work) {
                return threads.newThread(work);
              }
            });
    this.connector = connector();
    jetty.addConnector(connector);
    jetty.addBean(
        new NetworkConnectionLimit(
            SPARE_THREADS + CONNECTIONS_PER_REQUEST * options.maxRequests(), jetty));
    try {
      connector.open();
    } catch (IOException e) {
      throw new TarnException(
          ErrorCode.SERVER_FAILED,
          e,
          "Cannot listen for HTTP on %s:%d (%s): stop what uses the port, or choose another with"
              + " --http-port",
          options.address().getHostString(),
          options.address().getPort(),
          Objects.requireNonNullElse(e.getCause(), e).getMessage());
    }
  }

  public void start(Routes routes, Logins logins, Observer observer) {
    Dispatcher started = new Dispatcher(options, routes, logins, observer);
    dispatcher = started;
    jetty.setHandler(started);
    jetty.setErrorHandler(started::handleMalformed);
    try {
      jetty.start();
    } catch (Exception e) {
      throw new TarnException(ErrorCode.SERVER_FAILED, e, "HTTP did not start: %s", e.getMessage());
    }
  }

  public int port() {
    return connector.getLocalPort();
  }

  /** From now on every new request is told that the server is stopping. */
  public void refuseNewRequests() {
    if (dispatcher != null) {
      dispatcher.refuseNewRequests();
    }
  }

  /** Returns whether the requests that were under way have been answered. */
  public boolean awaitRequests(Duration time) {
    try {
      return dispatcher == null || dispatcher.awaitRequests(time);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  @Override
  public void close() {
    try {
      jetty.stop();
      connector.close();
    } catch (Exception e) {
      LOG.warn("HTTP did not stop cleanly", e);
    }
  }

  private ServerConnector connector() {
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    // A table's name may hold any character. Paths are split before decoding, and name no file.
    http.setUriCompliance(UriCompliance.UNSAFE);
    SSLContext tls = options.tls();
    List<ConnectionFactory> protocols = new ArrayList<>(List.of(new HttpConnectionFactory(http)));
    if (tls != null) {
      http.addCustomizer(new SecureRequestCustomizer(false));
      SslContextFactory.Server certificate = new SslContextFactory.Server();
      certificate.setSslContext(tls);
      protocols.add(0, new SslConnectionFactory(certificate, "http/1.1"));
    }
    ServerConnector made =
        new ServerConnector(jetty, 1, 1, protocols.toArray(ConnectionFactory[]::new));
    made.setHost(options.address().getAddress().getHostAddress());
    made.setPort(options.address().getPort());
    made.setIdleTimeout(IDLE.toMillis());
    made.setAcceptQueueSize(options.maxRequests());
    return made;
  }
}
