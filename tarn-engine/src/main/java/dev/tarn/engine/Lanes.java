package dev.tarn.engine;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.util.AutoCloseables;

/** A session's lanes: one for each result that it keeps open, and one for the next statement. */
final class Lanes implements AutoCloseable {
  private static final int MOST_OPEN_RESULTS = 32;

  private final Supplier<Lane> newLane;
  private final List<Lane> lanes = new ArrayList<>();

  Lanes(Supplier<Lane> newLane) {
    this.newLane = newLane;
  }

  /** Closes the results that are not being kept, and returns a lane that has none. */
  Lane free() {
    Lane free = null;
    for (Lane lane : lanes) {
      if (lane.release() && free == null) {
        free = lane;
      }
    }
    return free == null ? add() : free;
  }

  private Lane add() {
    if (lanes.size() > MOST_OPEN_RESULTS) {
      throw new TarnException(
          ErrorCode.LIMIT_EXCEEDED,
          "This session has over %d results or cursors open: close one first",
          MOST_OPEN_RESULTS);
    }
    Lane lane = newLane.get();
    lanes.add(lane);
    return lane;
  }

  @Override
  public void close() {
    try {
      AutoCloseables.close(lanes);
    } catch (Exception e) {
      throw TarnException.from(e);
    } finally {
      lanes.clear();
    }
  }
}
