package dev.tarn.core.store;

import org.jspecify.annotations.Nullable;

/**
 * A file of a table, as users see it.
 *
 * @param partition the partition's values as text, empty in a table that has only buckets
 */
public record StoredFile(
    Content content,
    String path,
    String partition,
    @Nullable Integer bucket,
    long recordCount,
    long sizeBytes,
    @Nullable String referencedDataFile) {

  /** What a file holds. */
  public enum Content {
    DATA,
    POSITION_DELETES,
    EQUALITY_DELETES,
    DELETION_VECTOR
  }
}
