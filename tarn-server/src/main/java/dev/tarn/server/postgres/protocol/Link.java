package dev.tarn.server.postgres.protocol;

import dev.tarn.core.error.TarnException;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * A connection as the thread that serves it sees it: messages to wait for, and replies. Netty stops
 * reading the socket while that thread is behind.
 */
public final class Link {
  private static final int MOST_QUEUED_BYTES = 1 << 20;
  private static final int BYTES_PER_MESSAGE = 128;

  private final Channel channel;
  private final String clientAddress;
  private final MessageDecoder decoder;
  private final Replies replies;
  private final Deque<Message> queue = new ArrayDeque<>();
  private long queuedBytes;
  private boolean closed;
  private boolean saidGoodbye;
  private boolean draining;

  /**
   * Takes over a new channel.
   *
   * @param cancel gets the key of a request to cancel another connection's statement
   * @param onStartup runs when the client's first message is there
   */
  public Link(
      Channel channel, @Nullable SSLContext tls, LongConsumer cancel, Consumer<Link> onStartup) {
    this.channel = channel;
    this.clientAddress = ((InetSocketAddress) channel.remoteAddress()).getHostString();
    this.decoder = new MessageDecoder(tls, cancel);
    this.replies = new Replies(channel);
    channel.pipeline().addLast(decoder, new Receiver(onStartup));
  }

  public Replies replies() {
    return replies;
  }

  /** Lifts the small limit on messages that holds until a client has logged in. */
  public void admit(int maxMessageBytes) {
    decoder.admit(maxMessageBytes);
  }

  public String clientAddress() {
    return clientAddress;
  }

  public Optional<SSLSession> tls() {
    return Optional.ofNullable(channel.pipeline().get(SslHandler.class))
        .map(handler -> handler.engine().getSession());
  }

  /** Runs an action, on another thread, if the client goes away without saying goodbye. */
  public void whenLost(Runnable action) {
    var unused =
        channel
            .closeFuture()
            .addListener(
                future -> {
                  if (!saidGoodbye()) {
                    action.run();
                  }
                });
  }

  /**
   * Waits for the next message.
   *
   * @param patience how long, or zero for ever
   * @param idle whether nothing is under way, so that a stopping server may end the connection
   */
  public synchronized Message take(Duration patience, boolean idle) {
    long start = System.nanoTime();
    while (true) {
      if (draining && idle) {
        throw shuttingDown();
      }
      if (closed && (!saidGoodbye || queue.isEmpty())) {
        throw lost();
      }
      if (!queue.isEmpty()) {
        break;
      }
      long leftMillis = patience.minusNanos(System.nanoTime() - start).toMillis();
      if (!patience.isZero() && leftMillis <= 0) {
        throw SqlState.IDLE_TOO_LONG.failure(
            "The client sent nothing for %,d ms: connect again", patience.toMillis());
      }
      await(patience.isZero() ? 0 : leftMillis);
    }
    Message message = queue.remove();
    queuedBytes -= message.size() + BYTES_PER_MESSAGE;
    if (queuedBytes < MOST_QUEUED_BYTES / 2 && !channel.config().isAutoRead()) {
      channel.config().setAutoRead(true);
    }
    return message;
  }

  /** Lets time pass, and fails if the connection or the server ends meanwhile. */
  public synchronized void pause(Duration time) {
    long end = System.nanoTime() + time.toNanos();
    for (long left = time.toMillis(); left > 0; left = (end - System.nanoTime()) / 1_000_000) {
      if (closed || draining) {
        throw closed ? lost() : shuttingDown();
      }
      await(left);
    }
  }

  /** Ends the connection as soon as it is idle. */
  public synchronized void drain() {
    draining = true;
    notifyAll();
  }

  public void close() {
    var unused = channel.close();
  }

  static TarnException lost() {
    return SqlState.CONNECTION_LOST.failure("The connection was closed");
  }

  private static TarnException shuttingDown() {
    return SqlState.SHUTTING_DOWN.failure("The server is shutting down");
  }

  @SuppressWarnings("WaitNotInLoop") // The callers loop.
  private synchronized void await(long millis) {
    try {
      wait(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw lost();
    }
  }

  private synchronized boolean saidGoodbye() {
    return saidGoodbye;
  }

  private synchronized void add(Message message) {
    queue.add(message);
    saidGoodbye |= message.type() == 'X';
    queuedBytes += message.size() + BYTES_PER_MESSAGE;
    if (queuedBytes > MOST_QUEUED_BYTES) {
      channel.config().setAutoRead(false);
    }
  }

  private synchronized void wake(boolean ended) {
    closed |= ended;
    notifyAll();
  }

  private final class Receiver extends ChannelInboundHandlerAdapter {
    private final Consumer<Link> onStartup;
    private boolean started;

    Receiver(Consumer<Link> onStartup) {
      this.onStartup = onStartup;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      add((Message) message);
      if (!started) {
        started = true;
        onStartup.accept(Link.this);
      }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
      wake(false);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      wake(true);
    }

    // A reset or a failed handshake is the client's affair, and must not fill the server's log.
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
      close();
    }
  }
}
