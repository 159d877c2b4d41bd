package dev.tarn.duckdb;

import dev.tarn.core.scan.ScanPart.ParquetFile;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The deleted positions of files, as bit strings in a connection's variables. They are kept between
 * queries, since most files' deletes stay the same from one to the next.
 */
final class Masks {
  private static final long IDLE_BYTES = 64L << 20;
  private static final int IDLE_MASKS = 1024;

  private final DuckConnection connection;
  private final Set<Mask> leastRecentFirst = new LinkedHashSet<>();
  private long bytes;
  private long nextNumber;

  Masks(DuckConnection connection) {
    this.connection = connection;
  }

  Mask acquire(ParquetFile file) {
    Mask mask =
        leastRecentFirst.stream()
            .filter(known -> known.file.equals(file))
            .findAny()
            .orElseGet(() -> create(file));
    leastRecentFirst.remove(mask);
    leastRecentFirst.add(mask);
    mask.users++;
    return mask;
  }

  // Runs no statement: the connection may be cancelled, or still streaming a result.
  void release(Mask mask) {
    mask.users--;
  }

  private Mask create(ParquetFile file) {
    evict();
    Mask mask = new Mask(file, "tarn_mask_" + nextNumber++);
    byte[] bits = new byte[mask.size()];
    file.deleted().forEach((int row) -> bits[row >>> 3] |= (byte) (0x80 >>> (row & 7)));
    connection.execute("SET VARIABLE " + mask.variable + " = (?::BLOB)::BIT", (Object) bits);
    bytes += mask.size();
    return mask;
  }

  private void evict() {
    Iterator<Mask> masks = leastRecentFirst.iterator();
    while (masks.hasNext() && (bytes > IDLE_BYTES || leastRecentFirst.size() > IDLE_MASKS)) {
      Mask mask = masks.next();
      if (mask.users == 0) {
        connection.execute("RESET VARIABLE " + mask.variable);
        bytes -= mask.size();
        masks.remove();
      }
    }
  }

  /** One file's deletes. A variable's name is never used again for other bits. */
  static final class Mask {
    private final ParquetFile file;
    private final String variable;
    private int users;

    private Mask(ParquetFile file, String variable) {
      this.file = file;
      this.variable = variable;
    }

    String variable() {
      return variable;
    }

    private int size() {
      return Math.toIntExact(file.fileRows() / 8 + 1);
    }
  }
}
