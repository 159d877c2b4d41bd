package dev.tarn.lake.commit;

import dev.tarn.lake.index.Address;
import dev.tarn.lake.state.DataEntry;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A data file that has been written, and where its rows came from.
 *
 * @param origins each row's earlier {@link Address}
 * @param hashes each row's key hash; none in a table without a key
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too long to box.
public record NewFile(DataEntry entry, long[] origins, long[] hashes) {
  /** The positions here of the rows whose earlier places have lost them since. */
  public RoaringBitmap positionsOf(IntFunction<@Nullable RoaringBitmap> lostByPlace) {
    RoaringBitmap positions = new RoaringBitmap();
    RoaringBitmap lost = null;
    for (int row = 0; row < origins.length; row++) {
      if (row == 0 || Address.place(origins[row]) != Address.place(origins[row - 1])) {
        lost = lostByPlace.apply(Address.place(origins[row]));
      }
      if (lost != null && lost.contains(Address.position(origins[row]))) {
        positions.add(row);
      }
    }
    return positions;
  }
}
