package dev.tarn.embedded.relay;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One end of a connection between a command and a server. The two ends speak in turns. */
final class Link implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 16;

  private final SocketChannel channel;
  private final DataInputStream in;
  private final DataOutputStream out;

  /** A failure, in place of an answer. */
  record Failure(ErrorCode code, String message) {}

  Link(SocketChannel channel) {
    this.channel = channel;
    this.in =
        new DataInputStream(
            new BufferedInputStream(Channels.newInputStream(channel), BUFFER_BYTES));
    this.out =
        new DataOutputStream(
            new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES));
  }

  static Path socketOf(Path warehouse) {
    return warehouse.resolve("server.sock");
  }

  /** Null unless a server of this very warehouse answers, and is of the same release. */
  static @Nullable Link toServerOf(Path warehouse) {
    Link link = null;
    try {
      Path socket = socketOf(warehouse).toRealPath();
      link = new Link(SocketChannel.open(UnixDomainSocketAddress.of(socket)));
      link.out.writeUTF(greeting(warehouse));
      link.out.flush();
      if (link.in.readBoolean()) {
        return link;
      }
    } catch (IOException noServer) {
      // The socket of a killed server, or one that this user may not use.
    }
    if (link != null) {
      link.close();
    }
    return null;
  }

  /** Whether the client means this warehouse, and not a copy that has its socket's link. */
  boolean welcome(Path warehouse) throws IOException {
    boolean same = in.readUTF().equals(greeting(warehouse));
    out.writeBoolean(same);
    out.flush();
    return same;
  }

  void send(@Nullable Object... values) throws IOException {
    for (Object value : values) {
      Codec.write(out, value);
    }
    out.flush();
  }

  @Nullable Object receive() throws IOException {
    return Codec.read(in);
  }

  /** Throws the failure that the other end reports. */
  @Nullable Object answer() throws IOException {
    Object answer = receive();
    if (answer instanceof Failure failure) {
      throw new TarnException(failure.code(), "%s", failure.message());
    }
    return answer;
  }

  /** Safe to call from any thread. */
  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException alreadyGone) {
      // Nothing is in flight: each turn is flushed.
    }
  }

  private static String greeting(Path warehouse) throws IOException {
    String release = Objects.toString(Link.class.getPackage().getImplementationVersion(), "");
    return "tarn relay 1 " + release + " " + warehouse.toRealPath();
  }
}
