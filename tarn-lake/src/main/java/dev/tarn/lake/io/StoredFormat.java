package dev.tarn.lake.io;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;

/** Refuses what a later release has stored. */
public final class StoredFormat {
  private StoredFormat() {}

  public static void check(String what, long found, int newestKnown) {
    if (found > newestKnown) {
      throw new TarnException(
          ErrorCode.UNSUPPORTED_FORMAT,
          "%s has format %d, and this release of Tarn reads up to %d: upgrade Tarn",
          what,
          found,
          newestKnown);
    }
  }
}
