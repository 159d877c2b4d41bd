package dev.tarn.s3;

import dev.tarn.core.task.Daemons;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Passes connections on to a test's own server, and loses requests or answers on cue. */
final class FaultyLink implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool(Daemons.named("link"));
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final int serverPort;
  private volatile Pattern cue;
  private volatile Fault fault;
  private volatile boolean down;

  /** What becomes of the first connection whose traffic matches the cue. */
  enum Fault {
    /** The request never arrives. */
    LOSE_REQUEST,
    /** The server acts, and the connection ends in place of its answer. */
    LOSE_ANSWER,
    /** As that, and the server stays out of reach. */
    LOSE_ANSWER_AND_SERVER
  }

  FaultyLink(int serverPort) throws IOException {
    this.serverPort = serverPort;
    threads.execute(this::accept);
  }

  int port() {
    return listener.getLocalPort();
  }

  void arm(String regex, Fault next) {
    fault = next;
    cue = Pattern.compile(regex, Pattern.DOTALL);
  }

  boolean isArmed() {
    return cue != null;
  }

  void cut() {
    down = true;
    sockets.forEach(this::drop);
  }

  void restore() {
    down = false;
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        if (down) {
          client.close();
          continue;
        }
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        Collections.addAll(sockets, client, server);
        AtomicBoolean losesAnswer = new AtomicBoolean();
        StringBuilder sent = new StringBuilder();
        threads.execute(() -> pass(client, server, text -> mayAsk(sent.append(text), losesAnswer)));
        threads.execute(() -> pass(server, client, text -> mayAnswer(losesAnswer)));
      }
    } catch (IOException closed) {
      cut();
    }
  }

  private boolean mayAsk(StringBuilder sent, AtomicBoolean losesAnswer) {
    Pattern wanted = cue;
    if (wanted == null) {
      sent.setLength(0);
    } else if (wanted.matcher(sent).find()) {
      cue = null;
      losesAnswer.set(true);
      return fault != Fault.LOSE_REQUEST;
    }
    return true;
  }

  private boolean mayAnswer(AtomicBoolean losesAnswer) {
    if (losesAnswer.get() && fault == Fault.LOSE_ANSWER_AND_SERVER) {
      cut();
    }
    return !losesAnswer.get();
  }

  private void pass(Socket from, Socket to, Predicate<String> passes) {
    byte[] buffer = new byte[1 << 16];
    try {
      InputStream in = from.getInputStream();
      for (int read = in.read(buffer);
          read > 0 && passes.test(new String(buffer, 0, read, StandardCharsets.ISO_8859_1));
          read = in.read(buffer)) {
        to.getOutputStream().write(buffer, 0, read);
      }
    } catch (IOException ended) {
      // Either side may hang up.
    }
    drop(from);
    drop(to);
  }

  private void drop(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }
}
