package dev.tarn.lake.write;

import dev.tarn.lake.index.Keys;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.TableState;
import java.util.function.IntPredicate;

/** The keys that an index holds: all of a table's, or one task's share of them. */
public interface KeyOwner {
  KeyOwner ALL = new KeyOwner() {};

  /** False only if the file has none of the owner's keys. */
  default boolean mayHold(DataEntry file) {
    return true;
  }

  /** Which of some rows are the owner's. The rows have just the key's columns. */
  default IntPredicate owns(Rows rows, Keys keys) {
    return row -> true;
  }

  default long expectedKeys(TableState state) {
    return state.rowCount();
  }
}
