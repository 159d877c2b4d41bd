package dev.tarn.lake.index;

/**
 * Where a row lies, packed in a long: a place (a data file, the log, or the uncommitted rows) and a
 * position in it.
 */
public final class Address {
  /** The address of no row. */
  public static final long NONE = 0;

  public static final int LOG = 1;
  public static final int STAGED = 2;

  /** Data files are numbered from here, in memory only. */
  public static final int FIRST_FILE = 3;

  private Address() {}

  public static long of(int place, int position) {
    return (long) place << 32 | position;
  }

  public static int place(long address) {
    return (int) (address >>> 32);
  }

  public static int position(long address) {
    return (int) address;
  }
}
