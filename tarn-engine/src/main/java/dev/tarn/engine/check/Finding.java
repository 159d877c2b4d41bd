package dev.tarn.engine.check;

import dev.tarn.core.table.TableName;

/** What a check found in one table or view. */
public record Finding(TableName name, Verdict verdict, String detail) {
  /** How the object stands. */
  public enum Verdict {
    SOUND,
    /** A view that was wrong, and is right again. */
    REBUILT,
    FAULTY
  }
}
