package dev.tarn.core.change;

/** What one row of a change batch does. A log table takes only inserts. */
public enum Operation {
  /** Adds a row. Rejected if its key is stored. */
  INSERT,
  /** Changes a row. Rejected if its key is not stored. */
  UPDATE,
  /** Adds or changes a row. */
  UPSERT,
  /** Removes the row with this key. Rejected if there is none. */
  DELETE,
  /** Removes the row with this key, if there is one. */
  DELETE_IF_PRESENT,
  /**
   * The old key of a row that moves. The next row of the same batch, an update or an upsert, gives
   * the new key, and its absent fields keep the values stored under the old one. The pair is
   * applied or rejected as one: an update needs the old key to be stored and the new one to be
   * free, and an upsert needs neither.
   */
  MOVE_FROM;

  /** Whether only the key fields of such a row mean anything. */
  public boolean usesOnlyKey() {
    return this == DELETE || this == DELETE_IF_PRESENT || this == MOVE_FROM;
  }
}
