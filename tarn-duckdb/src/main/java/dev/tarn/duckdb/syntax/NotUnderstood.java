package dev.tarn.duckdb.syntax;

import static java.util.Objects.requireNonNull;

/** A query that is valid, but that Tarn cannot reason about. The message says why, for users. */
public final class NotUnderstood extends RuntimeException {
  public NotUnderstood(String reason) {
    // Thrown for many queries as a matter of course, so it carries no stack trace.
    super(reason, null, false, false);
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
