package dev.tarn.ingest.record;

import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Locale;

/** A field name, encoded once so that looking it up allocates nothing. */
public final class Name {
  /** The name, and then a word of zeros, so that it can be compared a word at a time. */
  final byte[] bytes;

  final int length;
  final int hash;
  private final String text;

  private Name(String text) {
    this.text = text;
    this.hash = text.hashCode();
    byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
    this.length = encoded.length;
    this.bytes = Arrays.copyOf(encoded, length + Long.BYTES);
  }

  public static Name of(String text) {
    return new Name(text);
  }

  /** The form in which {@code Unit Price}, {@code unit_price} and {@code UnitPrice} are equal. */
  public static String loose(String name) {
    StringBuilder letters = new StringBuilder();
    Normalizer.normalize(name, Normalizer.Form.NFKC)
        .toLowerCase(Locale.ROOT)
        .codePoints()
        .filter(Character::isLetterOrDigit)
        .forEach(letters::appendCodePoint);
    return letters.toString();
  }

  @Override
  public String toString() {
    return text;
  }
}
