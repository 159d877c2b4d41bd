package dev.tarn.ingest.destination;

import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.changelog.ChangeLog;
import dev.tarn.ingest.format.FileSpellings;
import dev.tarn.ingest.format.RecordReader;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.record.Spellings;
import dev.tarn.ingest.source.ErrorPosition;
import dev.tarn.ingest.source.ReadContext;
import dev.tarn.ingest.source.Segment;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One reading of a segment, from its records to their changes. */
final class Pass implements Closeable {
  private final InputRecord record;
  private final ChangeLog log;
  private final RecordReader reader;
  private Origin origin;
  private int part;

  /** Takes what a pass finds. */
  interface Handler {
    void change(Change change);

    /** Takes a record that could not be read or decoded. */
    void malformed(RecordException failure);
  }

  Pass(
      Segment segment,
      @Nullable String held,
      ReadContext context,
      IngestOptions options,
      ChangeLog log)
      throws IOException {
    this.record = log.record();
    this.log = log;
    this.reader = segment.open(held, context);
    Spellings spellings =
        new FileSpellings(
            segment.name(), options.read(), reader, () -> segment.reread(context.quiet()));
    this.origin =
        new Origin(segment, reader.format(), reader.header(), options.changeLogFormat(), spellings);
  }

  /**
   * Reads to the end, or until told to stop. Either way, all before {@link #offset} was handled.
   *
   * @param proceed is asked before each record is handled
   */
  void run(Handler handler, BooleanSupplier proceed) throws IOException {
    Consumer<Change> sink =
        change -> {
          part++;
          if (origin.segment().includesPart(part)) {
            handler.change(change);
          }
        };
    while (true) {
      part = ErrorPosition.WHOLE_RECORD;
      boolean asked = false;
      try {
        boolean more = reader.next(record);
        asked = true;
        if (!more || !proceed.getAsBoolean()) {
          return;
        }
        followFormat();
        log.decode(sink);
      } catch (RecordException e) {
        if (!asked && !proceed.getAsBoolean()) {
          return;
        }
        followFormat();
        part = ErrorPosition.WHOLE_RECORD;
        handler.malformed(e);
      }
    }
  }

  /** Each message of a topic can have a format and a header of its own. */
  private void followFormat() {
    if (reader.format() != origin.format() || !reader.header().equals(origin.header())) {
      origin =
          new Origin(
              origin.segment(),
              reader.format(),
              reader.header(),
              origin.changeLog(),
              origin.spellings());
    }
  }

  InputRecord record() {
    return record;
  }

  Origin origin() {
    return origin;
  }

  long offset() {
    return reader.offset();
  }

  long line() {
    return reader.line();
  }

  /** Which of its record's changes the current one is. */
  int part() {
    return part;
  }

  RecordPlace place() {
    return new RecordPlace(origin, offset(), line(), part, RowPlaces.text(record));
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
