package dev.tarn.duckdb;

import dev.tarn.core.scan.ScanPart.ParquetFile;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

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
    connection.execute("SET VARIABLE " + mask.variable + " = (?::BLOB)::BIT", (Object) mask.bits());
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

  /**
   * One file's deletes. A variable's name is never used again for other bits.
   *
   * <p>It marks the deleted rows or the live ones, whichever are fewer. DuckDB copies the whole
   * string for every 2,048 rows, so marks that lie close together get one that covers just them.
   */
  static final class Mask {
    private final ParquetFile file;
    private final String variable;
    private final boolean marksLive;
    private final int first;
    private final int last;
    private final long length;
    private int users;

    private Mask(ParquetFile file, String variable) {
      this.file = file;
      this.variable = variable;
      this.marksLive = file.rowCount() <= file.fileRows() / 2;
      RoaringBitmap marked = marked();
      this.first = marked.first();
      this.last = marked.last();
      // A power of two lets positions wrap around, so that none is ever out of range.
      long window = 2 * Long.highestOneBit(Math.max(last - first, Byte.SIZE));
      this.length = Math.min(window, file.fileRows());
    }

    /** A condition on a row's position. */
    String isLive(String position) {
      String index = wraps() ? "(" + position + " & " + (length - 1) + ")" : position;
      String bit = "get_bit(getvariable('" + variable + "'), " + index + "::INT)";
      String inWindow = position + " BETWEEN " + first + " AND " + last;
      if (marksLive) {
        return inWindow + " AND " + bit + " = 1";
      }
      // As an OR, the rows outside the window would cost twice as much.
      return wraps()
          ? "CASE WHEN " + inWindow + " THEN " + bit + " = 0 ELSE true END"
          : bit + " = 0";
    }

    private byte[] bits() {
      byte[] bits = new byte[size()];
      int wrap = wraps() ? (int) (length - 1) : -1;
      marked().forEach((int row) -> bits[(row & wrap) >>> 3] |= (byte) (0x80 >>> (row & 7)));
      return bits;
    }

    private RoaringBitmap marked() {
      return marksLive ? RoaringBitmap.flip(file.deleted(), 0L, file.fileRows()) : file.deleted();
    }

    private boolean wraps() {
      return length < file.fileRows();
    }

    private int size() {
      return Math.toIntExact(length / Byte.SIZE + 1);
    }
  }
}
