package dev.tarn.core.share;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;
import java.util.List;

/**
 * Accounts for the rows of a shuffle, whatever their order.
 *
 * <p>When an executor is lost, its senders run again for the shares that have not yet read them. If
 * they then send other rows, as from a file that has changed, some would be lost or doubled.
 */
public record Tally(long rows, long checksum) {
  public static final Tally NONE = new Tally(0, 0);

  /** With the rows of a {@link RowBlock}. */
  public Tally plus(long[] ids) {
    long sum = checksum;
    for (long id : ids) {
      long mixed = (id ^ id >>> 31) * 0x9e3779b97f4a7c15L;
      sum += (mixed ^ mixed >>> 29) * 0xbf58476d1ce4e5b9L;
    }
    return new Tally(rows + ids.length, sum);
  }

  /** Fails unless each row that was sent was received once. */
  public static void check(TableName table, List<Tally> sent, List<Tally> received) {
    if (!total(sent).equals(total(received))) {
      throw new TarnException(
          ErrorCode.SPARK_FAILED,
          "A task that ran again gave other rows for %s than the first time (%,d rows were sent and"
              + " %,d received), so nothing was changed: keep the input still, and try again",
          table,
          total(sent).rows,
          total(received).rows);
    }
  }

  private static Tally total(List<Tally> tallies) {
    return new Tally(
        tallies.stream().mapToLong(Tally::rows).sum(),
        tallies.stream().mapToLong(Tally::checksum).sum());
  }
}
