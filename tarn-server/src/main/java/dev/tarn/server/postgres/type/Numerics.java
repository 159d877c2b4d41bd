package dev.tarn.server.postgres.type;

import io.netty.buffer.ByteBuf;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;

/** PostgreSQL's binary form of a decimal: digits in base 10,000, and where the point is. */
final class Numerics {
  private static final int NEGATIVE = 0x4000;
  private static final Map<Integer, String> SPECIAL =
      Map.of(0xC000, "NaN", 0xD000, "Infinity", 0xF000, "-Infinity");
  private static final BigInteger BASE = BigInteger.valueOf(10_000);
  private static final int MOST_DIGITS = 1000;

  private Numerics() {}

  static void write(String text, ByteBuf out) {
    for (Map.Entry<Integer, String> special : SPECIAL.entrySet()) {
      if (special.getValue().equals(text)) {
        out.writeInt(0).writeShort(special.getKey()).writeShort(0);
        return;
      }
    }
    BigDecimal value = new BigDecimal(text);
    int scale = Math.max(0, value.scale());
    int fractionDigits = (scale + 3) / 4;
    Deque<Integer> digits = new ArrayDeque<>();
    BigInteger rest = value.abs().movePointRight(4 * fractionDigits).toBigIntegerExact();
    while (rest.signum() > 0) {
      BigInteger[] divided = rest.divideAndRemainder(BASE);
      digits.addFirst(divided[1].intValue());
      rest = divided[0];
    }
    int weight = digits.isEmpty() ? 0 : digits.size() - fractionDigits - 1;
    while (!digits.isEmpty() && digits.getLast() == 0) {
      digits.removeLast();
    }
    out.writeShort(digits.size()).writeShort(weight);
    out.writeShort(value.signum() < 0 ? NEGATIVE : 0).writeShort(scale);
    digits.forEach(out::writeShort);
  }

  static String read(ByteBuffer in) {
    int count = in.getShort();
    int weight = in.getShort();
    int sign = Short.toUnsignedInt(in.getShort());
    int scale = in.getShort();
    if (SPECIAL.containsKey(sign)) {
      return SPECIAL.get(sign);
    }
    if (count < 0
        || scale < 0
        || Math.max(Math.max(count, scale), Math.abs(weight)) > MOST_DIGITS) {
      throw new IllegalArgumentException("too many digits");
    }
    BigInteger digits = BigInteger.ZERO;
    for (int i = 0; i < count; i++) {
      digits = digits.multiply(BASE).add(BigInteger.valueOf(in.getShort()));
    }
    return new BigDecimal(sign == NEGATIVE ? digits.negate() : digits, 4 * (count - weight - 1))
        .setScale(scale, RoundingMode.DOWN)
        .toPlainString();
  }
}
