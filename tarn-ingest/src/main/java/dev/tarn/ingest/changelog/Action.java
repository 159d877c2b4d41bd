package dev.tarn.ingest.changelog;

/** What a change asks for, before its table is known. */
public enum Action {
  /** The record names no operation. */
  DEFAULT,
  /** The record names an operation that Tarn does not have. */
  UNSUPPORTED,

  // Outside a change log, a clash with the table is an error.
  INSERT,
  UPDATE,
  UPSERT,
  DELETE,

  // A change log may be replayed, so its changes overwrite where they can.
  LOGGED_INSERT,
  /** Gives every field that the source has, save those that are unavailable. */
  LOGGED_UPDATE,
  /** May give only the fields that changed, and then needs the stored row. */
  LOGGED_PARTIAL_UPDATE,
  LOGGED_DELETE,
  TRUNCATE,
  /** Has no row, but declares the columns of a table. */
  DEFINE;

  public boolean deletes() {
    return this == DELETE || this == LOGGED_DELETE;
  }
}
