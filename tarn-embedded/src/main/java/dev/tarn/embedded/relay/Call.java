package dev.tarn.embedded.relay;

/** What a client asks of its writer. Each call has one argument and one answer. */
enum Call {
  DEFINITION,
  WRITE_SKIPPING,
  WRITE_STOPPING,
  FIND,
  CONTAINS,
  TRUNCATE,
  COMMIT,
  COMMIT_AND_CLOSE,
  ALTER,
  MAINTAIN,
  CLOSE;

  /** Whether it may have changed the table even though no answer came. */
  boolean commits() {
    return this == COMMIT || this == COMMIT_AND_CLOSE || this == ALTER;
  }
}
