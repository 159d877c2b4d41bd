package dev.tarn.live.database;

import org.jspecify.annotations.Nullable;

/** A failure that trying again may cure. Its message holds no secret. */
public final class ConnectionLost extends Exception {
  public ConnectionLost(String reason, @Nullable Throwable cause) {
    super(reason, cause);
  }
}
