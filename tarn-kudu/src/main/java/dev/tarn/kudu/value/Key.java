package dev.tarn.kudu.value;

import dev.tarn.core.table.Column;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row's primary key, equal to another just when they name the same row. */
public final class Key implements Comparable<Key> {
  private final byte[] bytes;

  public Key(byte[] bytes) {
    this.bytes = bytes;
  }

  public static Key of(List<Column> keyColumns, List<? extends @Nullable Object> values) {
    return new Key(ValueCodec.encodeKey(keyColumns, values));
  }

  /** The caller must not change them. */
  public byte[] bytes() {
    return bytes;
  }

  public List<@Nullable Object> values(List<Column> keyColumns) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    List<@Nullable Object> values = new ArrayList<>();
    keyColumns.forEach(column -> values.add(ValueCodec.decode(column.type(), in)));
    return values;
  }

  /** Keeps neighbouring keys together, though not in Kudu's order. */
  @Override
  public int compareTo(Key other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key key && Arrays.equals(bytes, key.bytes);
  }

  @Override
  public int hashCode() {
    // The bytes of consecutive numbers collide under the usual factor of 31.
    long hash = 0;
    for (byte next : bytes) {
      hash = (hash + next) * 0x9E3779B97F4A7C15L;
    }
    return Long.hashCode(hash);
  }
}
