package dev.tarn.ingest.format;

import dev.tarn.ingest.option.FileFormat;
import dev.tarn.ingest.record.InputRecord;
import java.io.IOException;

/** A reader of a binary format, whose places are row numbers. */
public abstract class RowReader implements RecordReader {
  private long row = -1;
  private boolean ended;

  /** Fills a cleared record, or returns false at the end. */
  protected abstract boolean read(InputRecord record) throws IOException;

  @Override
  public final boolean next(InputRecord record) throws IOException {
    if (!ended) {
      row++;
      record.clear();
      ended = !read(record);
    }
    return !ended;
  }

  @Override
  public final long offset() {
    return Math.max(row, 0);
  }

  @Override
  public long line() {
    return offset() + 1;
  }

  /** Records without a text of their own are stored as JSON. */
  @Override
  public FileFormat format() {
    return FileFormat.JSON;
  }
}
