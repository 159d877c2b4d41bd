package dev.tarn.ingest.convert;

import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.Spellings;
import java.util.stream.LongStream;

/** Reads the numbers that make up nearly all input, such as -12.50, without allocating. */
final class PlainNumber {
  static final int MAX_DIGITS = 18;
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10).limit(MAX_DIGITS + 1).toArray();

  private long unscaled;
  private int scale;

  static long powerOfTen(int exponent) {
    return POWERS_OF_TEN[exponent];
  }

  /** Returns false for anything else, and for a number that a long may not hold. */
  boolean read(InputRecord record, int node, Spellings spellings) {
    NodeKind kind = record.kind(node);
    if (kind == NodeKind.LONG || kind == NodeKind.BOOLEAN) {
      unscaled = record.number(node);
      scale = 0;
      return unscaled > -powerOfTen(MAX_DIGITS) && unscaled < powerOfTen(MAX_DIGITS);
    }
    if (kind != NodeKind.NUMBER && !kind.isText()) {
      return false;
    }
    byte[] bytes = record.bytes();
    int start = record.start(node);
    int end = record.end(node);
    boolean negative = start < end && bytes[start] == '-';
    int first = negative ? start + 1 : start;
    int point = -1;
    long digits = 0;
    for (int at = first; at < end; at++) {
      int digit = bytes[at] - '0';
      if (digit >= 0 && digit <= 9) {
        digits = digits * 10 + digit;
      } else if (bytes[at] == '.' && point < 0 && at > first && at < end - 1) {
        point = at;
      } else {
        return false;
      }
    }
    unscaled = negative ? -digits : digits;
    scale = point < 0 ? 0 : end - point - 1;
    if (point >= 0 && kind != NodeKind.NUMBER && spellings.pointMayGroup()) {
      if (scale == 3 || spellings.givenDecimalMark() == ',') {
        return false;
      }
    }
    return end > first && end - first - (point < 0 ? 0 : 1) <= MAX_DIGITS;
  }

  long unscaled() {
    return unscaled;
  }

  int scale() {
    return scale;
  }
}
