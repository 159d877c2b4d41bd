package dev.tarn.server.postgres.protocol;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.ssl.SslHandler;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the client's bytes into messages, and answers what may come before the first: requests for
 * TLS and to cancel. It never holds more than one message of the allowed size.
 */
final class MessageDecoder extends ByteToMessageDecoder {
  private static final int LIMIT_BEFORE_LOGIN = 10_000;
  private static final int CANCEL_REQUEST = 80877102;
  private static final int TLS_REQUEST = 80877103;
  private static final int GSS_REQUEST = 80877104;
  private static final int TLS_HANDSHAKE_RECORD = 0x16;
  private static final String PROTOCOL_NAME = "postgresql";

  private final @Nullable SSLContext tls;
  private final LongConsumer cancel;
  private final Set<Integer> answered = new HashSet<>();
  private volatile int limit = LIMIT_BEFORE_LOGIN;
  private volatile boolean loggedIn;
  private boolean started;
  private boolean broken;
  private int bytesToSkip;
  private int copyBytesLeft;

  MessageDecoder(@Nullable SSLContext tls, LongConsumer cancel) {
    this.tls = tls;
    this.cancel = cancel;
  }

  void admit(int maxMessageBytes) {
    limit = maxMessageBytes;
    loggedIn = true;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (broken) {
      in.skipBytes(in.readableBytes());
    } else if (bytesToSkip > 0) {
      int count = Math.min(bytesToSkip, in.readableBytes());
      in.skipBytes(count);
      bytesToSkip -= count;
    } else if (copyBytesLeft > 0) {
      // Where one CopyData ends means nothing, so any size of it can pass in pieces.
      int count = Math.min(copyBytesLeft, in.readableBytes());
      copyBytesLeft -= count;
      out.add(new Message('d', take(in, count)));
    } else if (started) {
      decodeMessage(in, out);
    } else {
      decodeFirst(context, in, out);
    }
  }

  private void decodeMessage(ByteBuf in, List<Object> out) {
    if (in.readableBytes() < 5) {
      return;
    }
    char type = (char) in.getUnsignedByte(in.readerIndex());
    int declared = in.getInt(in.readerIndex() + 1);
    int length = declared - 4;
    if (declared < 4 || (!loggedIn && length > limit) || !Character.isLetter(type)) {
      refuse(type, "A message has an impossible type or length", out);
    } else if (type == 'd' && loggedIn) {
      in.skipBytes(5);
      copyBytesLeft = length;
    } else if (length > limit) {
      // Skipped, so that the client can finish sending and then read why.
      in.skipBytes(5);
      bytesToSkip = length;
      out.add(Message.refused(type, tooLarge(length)));
    } else if (in.readableBytes() - 5 >= length) {
      out.add(new Message(type, take(in.skipBytes(5), length)));
    }
  }

  private TarnException tooLarge(int length) {
    return new TarnException(
        ErrorCode.LIMIT_EXCEEDED,
        "A message of %,d bytes is over the limit of %,d: use COPY or smaller statements, or raise"
            + " server.postgres.max-message-size",
        length,
        limit);
  }

  private void decodeFirst(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (tls != null
        && in.getByte(in.readerIndex()) == TLS_HANDSHAKE_RECORD
        && answered.add(TLS_REQUEST)) {
      // Since PostgreSQL 17 a client may begin with the handshake itself.
      ByteBuf hello = Unpooled.wrappedBuffer(take(in, in.readableBytes()));
      context.pipeline().addFirst(encryption(tls));
      context
          .executor()
          .execute(() -> context.pipeline().fireChannelRead(hello).fireChannelReadComplete());
      return;
    }
    if (in.readableBytes() < 8) {
      return;
    }
    int length = in.getInt(in.readerIndex());
    int code = in.getInt(in.readerIndex() + 4);
    if (length < 8 || length > limit) {
      refuse(Message.STARTUP, "This port speaks PostgreSQL's protocol, and that is not it", out);
      return;
    }
    if (in.readableBytes() < length) {
      return;
    }

    byte[] body = take(in.skipBytes(4), length - 4);
    if (code == CANCEL_REQUEST) {
      if (length == 16) {
        cancel.accept(ByteBuffer.wrap(body).getLong(4));
      }
      broken = true;
      var unused = context.close();
    } else if (code != TLS_REQUEST && code != GSS_REQUEST) {
      started = true;
      out.add(new Message(Message.STARTUP, body));
    } else if (!answered.add(code) || in.isReadable()) {
      // Bytes sent ahead of the handshake would otherwise pass for encrypted ones.
      refuse(Message.STARTUP, "A request for encryption must come once, and alone", out);
    } else {
      SSLContext offered = code == TLS_REQUEST ? tls : null;
      var unused = context.writeAndFlush(Unpooled.buffer(1).writeByte(offered == null ? 'N' : 'S'));
      if (offered != null) {
        context.pipeline().addFirst(encryption(offered));
      }
    }
  }

  private void refuse(char type, String reason, List<Object> out) {
    broken = true;
    out.add(Message.refused(type, SqlState.PROTOCOL_VIOLATION.failure("%s", reason)));
  }

  private static SslHandler encryption(SSLContext tls) {
    SSLEngine engine = tls.createSSLEngine();
    engine.setUseClientMode(false);
    engine.setEnabledProtocols(new String[] {"TLSv1.3", "TLSv1.2"});
    engine.setHandshakeApplicationProtocolSelector(
        (unused, offered) -> offered.contains(PROTOCOL_NAME) ? PROTOCOL_NAME : null);
    return new SslHandler(engine);
  }

  private static byte[] take(ByteBuf in, int count) {
    byte[] bytes = new byte[count];
    in.readBytes(bytes);
    return bytes;
  }
}
