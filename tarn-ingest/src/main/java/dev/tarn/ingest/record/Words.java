package dev.tarn.ingest.record;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Looks at eight bytes at a time. */
public final class Words {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private Words() {}

  static long at(byte[] bytes, int at) {
    return (long) LONGS.get(bytes, at);
  }

  public static boolean isAscii(byte[] bytes, int from, int to) {
    long seen = 0;
    int at = from;
    for (; at + Long.BYTES <= to; at += Long.BYTES) {
      seen |= (long) LONGS.get(bytes, at);
    }
    for (; at < to; at++) {
      seen |= bytes[at];
    }
    return (seen & HIGH_BITS) == 0;
  }

  /**
   * Whether two runs of bytes are equal. Most are too short for Arrays.equals to earn its set-up.
   */
  static boolean equal(byte[] left, int leftAt, byte[] right, int rightAt, int length) {
    if (length > 4 * Long.BYTES
        || leftAt + length + Long.BYTES > left.length
        || rightAt + length + Long.BYTES > right.length) {
      return Arrays.equals(left, leftAt, leftAt + length, right, rightAt, rightAt + length);
    }
    int done = 0;
    long differences = 0;
    while (length - done >= Long.BYTES) {
      differences |=
          (long) LONGS.get(left, leftAt + done) ^ (long) LONGS.get(right, rightAt + done);
      done += Long.BYTES;
    }
    long last = (long) LONGS.get(left, leftAt + done) ^ (long) LONGS.get(right, rightAt + done);
    return (differences | (last & ((1L << ((length - done) * Byte.SIZE)) - 1))) == 0;
  }

  /**
   * Where a string or a whole number ends, if it is as plain as most: ASCII without escapes, or
   * digits without a leading zero. Otherwise, or if it is near the limit, -1.
   */
  static int endOfPlainScalar(byte[] bytes, int from, int limit) {
    boolean string = bytes[from] == '"';
    for (int at = string ? from + 1 : from; at + Long.BYTES <= limit; at += Long.BYTES) {
      long word = (long) LONGS.get(bytes, at);
      long others =
          string
              ? ((word ^ (ONES * '"')) - ONES)
                  | ((word ^ (ONES * '\\')) - ONES)
                  | (word - ONES * ' ')
                  | word
              : (word - ONES * '0') | (word + ONES * (0x7f - '9')) | word;
      if ((others & HIGH_BITS) != 0) {
        int end = at + (Long.numberOfTrailingZeros(others & HIGH_BITS) >>> 3);
        byte next = bytes[end];
        if (string) {
          return next == '"' ? end + 1 : -1;
        }
        boolean whole = (next == ',' || next == '}') && end > from && end - from < 100;
        return whole && (bytes[from] != '0' || end == from + 1) ? end : -1;
      }
    }
    return -1;
  }

  /** The place of the first quote, backslash or control character, or {@code to}. */
  static int endOfPlainText(byte[] bytes, int from, int to) {
    int at = from;
    for (; at + Long.BYTES <= to; at += Long.BYTES) {
      long word = (long) LONGS.get(bytes, at);
      // A subtraction borrows into the high bit of a byte that is too small. Borrows only spoil
      // the bytes after the first hit.
      long hits =
          (((word ^ (ONES * '"')) - ONES) | ((word ^ (ONES * '\\')) - ONES) | (word - ONES * ' '))
              & ~word
              & HIGH_BITS;
      if (hits != 0) {
        return at + (Long.numberOfTrailingZeros(hits) >>> 3);
      }
    }
    while (at < to && bytes[at] != '"' && bytes[at] != '\\' && (bytes[at] & 0xff) >= ' ') {
      at++;
    }
    return at;
  }
}
