package dev.tarn.ingest.convert;

import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** The forms in which Kafka Connect's JSON holds decimals and bytes. */
public final class ConnectValues {
  private static final Name SCALE = Name.of("scale");
  private static final Name VALUE = Name.of("value");
  private static final byte[] SEXTETS = sextets();
  private static final int MAX_SHORT_LENGTH = 8;

  /** Returned for a decimal that needs the general path. */
  static final long NOT_SHORT = Long.MIN_VALUE;

  private ConnectValues() {}

  public static byte[] base64(InputRecord record, int node) {
    try {
      return Base64.getDecoder().decode(record.text(node));
    } catch (IllegalArgumentException e) {
      throw RecordException.invalid("%s is not base64", JsonText.shown(record, node));
    }
  }

  /** A decimal whose digits are a big-endian two's complement number in base64. */
  public static BigDecimal decimal(InputRecord record, int node, int scale) {
    long digits = shortDecimal(record, node);
    if (digits != NOT_SHORT) {
      return BigDecimal.valueOf(digits, scale);
    }
    int length = record.end(node) - record.start(node);
    if (length == 0 || length % 4 != 0 || !record.text(node).matches("[A-Za-z0-9+/]+={0,2}")) {
      throw RecordException.invalid(
          "it is not a decimal in base64: if the connector writes decimals as text, add"
              + " --decimal-mode string");
    }
    return new BigDecimal(new BigInteger(base64(record, node)), scale);
  }

  /** The value of a {@code {"scale": 2, "value": "BOI="}} node, or null for any other. */
  public static @Nullable BigDecimal variableScaleDecimal(InputRecord record, int node) {
    int scale = record.field(node, SCALE);
    int value = record.field(node, VALUE);
    return record.is(scale, NodeKind.NUMBER)
            && record.is(value, NodeKind.STRING)
            && record.text(scale).matches("-?\\d{1,3}")
        ? decimal(record, value, Integer.parseInt(record.text(scale)))
        : null;
  }

  /** The digits of a base64 decimal of up to six bytes, or {@link #NOT_SHORT}. */
  static long shortDecimal(InputRecord record, int node) {
    byte[] bytes = record.bytes();
    int start = record.start(node);
    int end = record.end(node);
    if (end == start || end - start > MAX_SHORT_LENGTH || (end - start) % 4 != 0) {
      return NOT_SHORT;
    }
    end -= bytes[end - 1] != '=' ? 0 : bytes[end - 2] != '=' ? 1 : 2;
    long bits = 0;
    for (int at = start; at < end; at++) {
      int sextet = SEXTETS[bytes[at] & 0xff];
      if (sextet < 0) {
        return NOT_SHORT;
      }
      bits = (bits << 6) | sextet;
    }
    int count = (end - start) * 6;
    // Up to the top to take the sign, then down past the bits that pad the last byte.
    return (bits << (Long.SIZE - count)) >> (Long.SIZE - count / 8 * 8);
  }

  private static byte[] sextets() {
    String alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    byte[] sextets = new byte[256];
    for (int character = 0; character < sextets.length; character++) {
      sextets[character] = (byte) alphabet.indexOf(character);
    }
    return sextets;
  }
}
