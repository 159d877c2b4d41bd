package dev.tarn.ingest.format;

import dev.tarn.ingest.record.Notices;
import java.io.IOException;

/** A reader of a text format, whose places are bytes and lines. */
abstract class TextReader implements RecordReader {
  final ByteInput input;
  final EncodingGuard encoding;
  private long offset;
  private long line = 1;

  TextReader(ByteInput input, Notices notices) {
    this.input = input;
    this.encoding = new EncodingGuard(notices);
  }

  /** Notes that a record starts where the input stands. */
  final void markRecord() {
    offset = input.offset();
    line = input.line;
  }

  @Override
  public final long offset() {
    return offset;
  }

  @Override
  public final long line() {
    return line;
  }

  @Override
  public final void close() throws IOException {
    input.close();
  }
}
