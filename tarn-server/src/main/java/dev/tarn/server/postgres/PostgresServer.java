package dev.tarn.server.postgres;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.Engine;
import dev.tarn.server.postgres.protocol.Link;
import dev.tarn.server.postgres.protocol.SqlState;
import dev.tarn.server.postgres.session.Conversation;
import dev.tarn.server.postgres.session.Counts;
import dev.tarn.server.security.Guesses;
import dev.tarn.server.threads.ServerThreads;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Listens for PostgreSQL's clients. Netty moves the bytes, and each connection has a thread that
 * runs its statements, since those block.
 */
public final class PostgresServer implements AutoCloseable {
  private static final int MOST_LOGGING_IN = 256;
  private static final long LOGIN_SECONDS = 30;
  private static final Duration WAIT_AFTER_CANCEL = Duration.ofSeconds(30);

  private static final SecureRandom RANDOM = new SecureRandom();

  private final Engine engine;
  private final PostgresOptions options;
  private final Counts counts = new Counts();
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final Map<Long, Conversation> byKey = new ConcurrentHashMap<>();
  private final Guesses guesses;
  private final Semaphore places;
  private final EventLoopGroup network =
      new MultiThreadIoEventLoopGroup(
          Math.max(1, Runtime.getRuntime().availableProcessors() / 4),
          new DefaultThreadFactory("tarn-postgres-network", true),
          NioIoHandler.newFactory());
  private final ExecutorService workers =
      Executors.newCachedThreadPool(ServerThreads.named("tarn-postgres-client"));
  private final Channel listener;
  private final int port;

  PostgresServer(Engine engine, PostgresOptions options, Guesses guesses) {
    this.guesses = guesses;
    this.engine = engine;
    this.options = options;
    this.places = new Semaphore(options.maxConnections());
    this.listener = listen();
    this.port = ((InetSocketAddress) listener.localAddress()).getPort();
  }

  public static PostgresServer start(Engine engine, PostgresOptions options) {
    // Its own, or a client with an old password here would keep its user out of HTTP too.
    return new PostgresServer(engine, options, new Guesses(Clock.systemUTC()));
  }

  public int port() {
    return port;
  }

  /** How many clients are logged in. */
  public int connections() {
    return byKey.size();
  }

  public long statements() {
    return counts.statements().sum();
  }

  public long failures() {
    return counts.failures().sum();
  }

  /** Takes no more work, and lets running statements finish for a while before it cancels them. */
  public void drain(Duration grace) {
    if (workers.isTerminated()) {
      return;
    }
    listener.close().awaitUninterruptibly();
    workers.shutdown();
    links.forEach(Link::drain);
    if (!ServerThreads.finish(workers, grace)) {
      byKey.values().forEach(Conversation::cancel);
      if (!ServerThreads.finish(workers, Duration.ofSeconds(1))) {
        links.forEach(Link::close);
        ServerThreads.finish(workers, WAIT_AFTER_CANCEL);
      }
    }
  }

  @Override
  public void close() {
    drain(Duration.ZERO);
    network.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  private Channel listen() {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(network)
            .channel(NioServerSocketChannel.class)
            .childOption(ChannelOption.TCP_NODELAY, true)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    accept(channel);
                  }
                })
            .bind(options.address())
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      var unused = network.shutdownGracefully(0, 1, TimeUnit.SECONDS);
      throw new TarnException(
          ErrorCode.SERVER_FAILED,
          bound.cause(),
          "Cannot listen on %s:%d (%s): stop what uses it, or choose another --pg-port",
          options.address().getHostString(),
          options.address().getPort(),
          bound.cause().getMessage());
    }
    return bound.channel();
  }

  private void accept(Channel channel) {
    if (links.size() >= (long) options.maxConnections() + MOST_LOGGING_IN) {
      var unused = channel.close();
      return;
    }
    AtomicBoolean loggedIn = new AtomicBoolean();
    Link link =
        new Link(
            channel,
            options.tls(),
            this::cancel,
            ready -> workers.execute(() -> serve(ready, loggedIn)));
    links.add(link);
    Runnable endIfLate =
        () -> {
          if (!loggedIn.get()) {
            link.close();
          }
        };
    Future<?> deadline = channel.eventLoop().schedule(endIfLate, LOGIN_SECONDS, TimeUnit.SECONDS);
    var unused =
        channel
            .closeFuture()
            .addListener(
                closed -> {
                  deadline.cancel(false);
                  links.remove(link);
                });
  }

  private void serve(Link link, AtomicBoolean loggedIn) {
    try {
      Login login = Login.perform(link, engine.accounts(), guesses, options.requiresTls());
      if (!places.tryAcquire()) {
        throw SqlState.TOO_MANY_CONNECTIONS.failure(
            "The server has its %d connections already: close one, or raise"
                + " server.postgres.max-connections",
            options.maxConnections());
      }
      try {
        loggedIn.set(true);
        converse(link, login);
      } finally {
        places.release();
      }
    } catch (RuntimeException failure) {
      link.replies().fatal(TarnException.from(failure));
    } finally {
      link.replies().sendAndClose();
    }
  }

  private void converse(Link link, Login login) {
    // Clients take the upper half for a process id, which is positive.
    long key = RANDOM.nextLong() >>> 1;
    link.admit(options.maxMessageBytes());
    Conversation.Limits limits =
        new Conversation.Limits(options.limits(), options.maxMessageBytes(), options.idleTimeout());
    try (Conversation conversation =
        new Conversation(link, engine, login.account(), limits, counts)) {
      byKey.put(key, conversation);
      link.whenLost(conversation::cancel);
      conversation.run(login.parameters(), key);
    } finally {
      byKey.remove(key);
    }
  }

  private void cancel(long key) {
    Conversation conversation = byKey.get(key);
    if (conversation != null) {
      conversation.cancel();
    }
  }
}
