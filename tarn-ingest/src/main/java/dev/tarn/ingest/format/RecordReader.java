package dev.tarn.ingest.format;

import dev.tarn.ingest.option.FileFormat;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.RecordException;
import java.io.Closeable;
import java.io.IOException;

/** Gives a source's records in order. */
public interface RecordReader extends Closeable {
  /**
   * Fills in the next record, or returns false at the end. After a {@link RecordException} the
   * record holds only its raw bytes, and reading can go on.
   */
  boolean next(InputRecord record) throws IOException;

  /**
   * Moves on until {@link #offset} is that of a record at or soon after the target, or returns
   * false at the end. Only another skip may follow.
   */
  default boolean skipTo(long target) throws IOException {
    InputRecord record = new InputRecord();
    do {
      try {
        if (!next(record)) {
          return false;
        }
      } catch (RecordException reportedWhenLoaded) {
        // A broken record has a place like any other.
      }
    } while (offset() < target);
    return true;
  }

  /** Where the current record starts; at the end, where the next one will. It only grows. */
  long offset();

  /** The line at {@link #offset}, or the row in a format without lines. It counts from 1. */
  long line();

  /** The format in which {@link #header} and a record's text can be read again. */
  FileFormat format();

  /** What must precede a record's text for it to be understood. */
  default String header() {
    return "";
  }

  /** Whether the source shows that it may write 1.234,5. */
  default boolean mayUseDecimalCommas() {
    return false;
  }
}
