package dev.tarn.live.mirror;

import dev.tarn.ingest.source.StoredPosition;
import java.util.List;

/**
 * The last change that a table has from a mirror, in the form that is stored with the table.
 *
 * @param coordinate empty for a snapshot's row, and for a server without coordinates
 * @param index how many earlier changes to the table share the coordinate
 */
record ChangePosition(String coordinate, long index) {

  static ChangePosition parse(String text) {
    List<String> parts = StoredPosition.read(text);
    return new ChangePosition(parts.get(0), Long.parseLong(parts.get(1)));
  }

  @Override
  public String toString() {
    return StoredPosition.write(coordinate, index);
  }
}
