package dev.tarn.server.http;

import dev.tarn.core.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;

/**
 * How large a request's body may be.
 *
 * @param remedy what a client with a larger one should do
 */
public record SizeLimit(long bytes, String remedy) {

  void check(long size) {
    if (size > bytes) {
      throw new Refusal(
          413,
          ErrorCode.LIMIT_EXCEEDED,
          "The request's body is larger than the limit of %,d bytes, and nothing of it was used: %s",
          bytes,
          remedy);
    }
  }

  /** A body that is cut short fails too, so that its first part never passes for all of it. */
  InputStream watch(InputStream body) {
    return new InputStream() {
      private long seen;

      @Override
      public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }

      @Override
      public int read(byte[] into, int offset, int length) {
        try {
          int count = body.read(into, offset, length);
          seen += Math.max(count, 0);
          check(seen);
          return count;
        } catch (IOException e) {
          throw Refusal.badRequest(
              "The request's body stopped after %,d bytes, and nothing of it was used: send it again",
              seen);
        }
      }
    };
  }
}
