package dev.tarn.ingest.changelog;

import dev.tarn.ingest.record.FieldPath;

/**
 * A change at one place in a document.
 *
 * @param value the node to set, or an array's new length
 */
public record DocumentEdit(Kind kind, FieldPath path, int value) {
  /** What happens at the place. */
  public enum Kind {
    SET,
    REMOVE,
    RESIZE
  }
}
