package dev.tarn.server.postgres.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.core.error.TarnException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** A message from the client, which is read once from front to back. */
public final class Message {
  /** The type of the first message, which has none on the wire. */
  static final char STARTUP = 0;

  private final char type;
  private final ByteBuffer body;
  private final @Nullable TarnException refusal;

  Message(char type, byte[] body) {
    this(type, body, null);
  }

  private Message(char type, byte[] body, @Nullable TarnException refusal) {
    this.type = type;
    this.body = ByteBuffer.wrap(body);
    this.refusal = refusal;
  }

  /** Stands for a message that was not taken in. Reading it fails. */
  static Message refused(char type, TarnException refusal) {
    return new Message(type, new byte[0], refusal);
  }

  public char type() {
    return type;
  }

  public int size() {
    return body.capacity();
  }

  public void checkAccepted() {
    if (refusal != null) {
      throw refusal;
    }
  }

  public int int8() {
    return need(1).get();
  }

  public int uint16() {
    return Short.toUnsignedInt(need(2).getShort());
  }

  public int int32() {
    return need(4).getInt();
  }

  public byte[] bytes(int count) {
    ByteBuffer source = need(count);
    byte[] bytes = new byte[count];
    source.get(bytes);
    return bytes;
  }

  public byte[] rest() {
    return bytes(body.remaining());
  }

  /** Text that ends in a zero byte. */
  public String string() {
    int start = need(1).position();
    while (need(1).get() != 0) {
      // Looks for the end.
    }
    return text(body.array(), start, body.position() - start - 1);
  }

  /** Decodes UTF-8, and refuses what is not. */
  public static String text(byte[] bytes, int start, int length) {
    String text = new String(bytes, start, length, UTF_8);
    // Only text with the replacement character needs the slower, strict decoder.
    if (text.indexOf(0xFFFD) >= 0) {
      try {
        UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, start, length));
      } catch (CharacterCodingException e) {
        throw SqlState.BAD_ENCODING.failure(
            "The text is not valid UTF-8: send it in that encoding");
      }
    }
    return text;
  }

  private ByteBuffer need(int count) {
    checkAccepted();
    if (count < 0 || body.remaining() < count) {
      throw SqlState.PROTOCOL_VIOLATION.failure("A message is shorter than its contents");
    }
    return body;
  }
}
