package dev.tarn.cli.output;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.text.Cells;
import java.io.IOException;
import java.io.OutputStream;
import java.time.ZoneId;
import java.util.Locale;

/** Prints results as their rows arrive. */
public final class ResultPrinter {
  private final OutputStream out;
  private boolean closed;

  public ResultPrinter(OutputStream out) {
    this.out = out;
  }

  /** Whether the reader of the output has gone, as {@code head} does once it has enough. */
  public boolean isClosed() {
    return closed;
  }

  /** Prints timestamps with a time zone in the given one. */
  public void print(Rows rows, Format format, ZoneId zone) {
    try (HeldOutput text = new HeldOutput(out)) {
      format.write(rows, new Cells(zone), text);
      text.flush();
    } catch (IOException failure) {
      // Java has no class for EPIPE, only the system's words for it.
      if (!String.valueOf(failure.getMessage()).toLowerCase(Locale.ROOT).contains("pipe")) {
        throw new TarnException(
            ErrorCode.STORAGE_FAILED,
            failure,
            "Cannot write the result to standard output: %s",
            failure.getMessage());
      }
      closed = true;
    }
  }
}
