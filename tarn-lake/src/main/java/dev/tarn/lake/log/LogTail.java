package dev.tarn.lake.log;

import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.lake.rows.Rows;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What a segment's records add up to, as far as one version. Never changed once it is made.
 *
 * @param last the last record; null if there is none
 * @param since when the first record was committed
 * @param length where in the file the last record ends
 * @param rows all that the records added, in the columns that the segment was written with
 * @param removed which of these rows later records removed
 * @param state the entries that the records changed
 */
public record LogTail(
    @Nullable VersionInfo last,
    Instant since,
    long length,
    Rows rows,
    RoaringBitmap removed,
    Map<String, RoaringBitmap> removedFromFiles,
    Rows deletedKeys,
    Map<String, String> state) {
  private static final Rows NO_ROWS = Rows.create(List.of());

  public static final LogTail EMPTY =
      new LogTail(null, Instant.MAX, 0, NO_ROWS, new RoaringBitmap(), Map.of(), NO_ROWS, Map.of());

  public boolean isEmpty() {
    return last == null;
  }

  /** The positions of the rows that are still there. */
  public RoaringBitmap live() {
    return RoaringBitmap.flip(removed, 0L, rows.size());
  }
}
