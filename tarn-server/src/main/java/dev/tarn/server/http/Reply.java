package dev.tarn.server.http;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.BufferedWriter;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Response;

/**
 * A response's body. Its first bytes are held back, so that an early failure can still take their
 * place and set the status. A write blocks while the client is not reading.
 */
public final class Reply extends OutputStream {
  private static final int HELD_BYTES = 1 << 20;

  private final Response response;
  private byte[] held = new byte[4096];
  private int length;
  private long sent;

  Reply(Response response) {
    this.response = response;
  }

  /** Whether the status and the headers have gone out. */
  public boolean hasStarted() {
    return response.isCommitted();
  }

  /** How many bytes have been written. */
  public long position() {
    return sent + length;
  }

  /** Takes back what was written after a position, unless some of it has been sent. */
  @CanIgnoreReturnValue
  public boolean rewind(long position) {
    if (position < sent) {
      return false;
    }
    length = (int) (position - sent);
    return true;
  }

  /** For writing UTF-8. Closing it passes the text on, and neither sends nor ends the body. */
  public Writer text() {
    OutputStream unflushed =
        new FilterOutputStream(this) {
          @Override
          public void write(byte[] bytes, int offset, int count) throws IOException {
            out.write(bytes, offset, count);
          }

          @Override
          public void flush() {}
        };
    return new BufferedWriter(new OutputStreamWriter(unflushed, StandardCharsets.UTF_8));
  }

  public void write(String text) throws IOException {
    write(text.getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public void write(int oneByte) throws IOException {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int count) throws IOException {
    if (length >= HELD_BYTES) {
      flush();
    }
    if (length + count > held.length) {
      held = Arrays.copyOf(held, Math.max(length + count, 2 * held.length));
    }
    System.arraycopy(bytes, offset, held, length, count);
    length += count;
  }

  @Override
  public void flush() throws IOException {
    send(false);
  }

  void finish() throws IOException {
    send(true);
  }

  private void send(boolean last) throws IOException {
    Content.Sink.write(response, last, ByteBuffer.wrap(held, 0, length));
    sent += length;
    length = 0;
  }
}
