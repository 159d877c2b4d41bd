package dev.tarn.ingest.source;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.zip.ZipException;

/** Words the failures that end the reading of a source. */
public final class ReadFailures {
  private ReadFailures() {}

  public static TarnException of(String source, IOException failure) {
    return new TarnException(
        ErrorCode.INVALID_INPUT, failure, "Cannot read %s: %s", source, reason(failure));
  }

  private static String reason(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "it is no longer there";
    }
    if (failure instanceof AccessDeniedException) {
      return "permission to read " + failure.getMessage() + " is denied";
    }
    boolean zstd = failure.getClass().getName().contains("Zstd");
    return failure instanceof EOFException || failure instanceof ZipException || zstd
        ? "it is cut short or damaged ("
            + Objects.toString(failure.getMessage(), "it ends early")
            + "): get a whole copy"
        : String.valueOf(failure.getMessage());
  }
}
