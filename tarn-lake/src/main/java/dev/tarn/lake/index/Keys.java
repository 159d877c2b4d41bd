package dev.tarn.lake.index;

import dev.tarn.core.table.Column;
import dev.tarn.lake.io.ByteSink;
import dev.tarn.lake.io.Hashes;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.LongCells;
import dev.tarn.lake.rows.Rows;
import java.util.List;

/**
 * The keys of a run of rows, as the index compares them.
 *
 * <p>A key that is one long is its own hash, since that hash is one-to-one. Any other key also has
 * bytes, which decide whether two keys are equal.
 */
public final class Keys {
  private final long[] hashes;
  private final int[] ends;
  private final byte[] bytes;

  private Keys(long[] hashes, int[] ends, byte[] bytes) {
    this.hashes = hashes;
    this.ends = ends;
    this.bytes = bytes;
  }

  /** The keys of the rows from {@code first} on. The rows have just the key's columns. */
  public static Keys of(Rows key, int first) {
    long[] hashes = new long[key.size() - first];
    if (fitLong(key.columns())) {
      LongCells cells = (LongCells) key.cells().get(0);
      for (int i = 0; i < hashes.length; i++) {
        hashes[i] = Hashes.of(cells.key(first + i));
      }
      return new Keys(hashes, new int[0], new byte[0]);
    }
    Cells[] columns = key.cells().toArray(Cells[]::new);
    int[] ends = new int[hashes.length + 1];
    ByteSink sink = new ByteSink();
    for (int i = 0; i < hashes.length; i++) {
      for (Cells column : columns) {
        column.writeKey(first + i, sink);
      }
      ends[i + 1] = sink.size();
      hashes[i] = Hashes.of(sink.array(), ends[i], ends[i + 1]);
    }
    return new Keys(hashes, ends, sink.array());
  }

  static boolean fitLong(List<Column> key) {
    return key.size() == 1
        && !key.get(0).nullable()
        && Cells.create(key.get(0).type()) instanceof LongCells;
  }

  public long hash(int key) {
    return hashes[key];
  }

  public int size() {
    return hashes.length;
  }

  long[] hashes() {
    return hashes;
  }

  byte[] bytes() {
    return bytes;
  }

  int start(int key) {
    return ends[key];
  }

  int length(int key) {
    return ends[key + 1] - ends[key];
  }
}
