package dev.tarn.ingest.source;

import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.ErrorLog.ErrorRecord;
import dev.tarn.ingest.format.ByteInput;
import dev.tarn.ingest.format.Formats;
import dev.tarn.ingest.format.RecordReader;
import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.option.ReadOptions;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Error records as a source. A record that fails again becomes a new entry, so every old one can go
 * once the rows are committed.
 */
public final class ErrorReplay implements Source {
  private static final int BATCH = 10_000;

  private final ErrorLog log;
  private final List<ErrorRecord> records;
  private final ReadOptions options;
  private int acknowledged;

  public ErrorReplay(ErrorLog log, List<ErrorRecord> records, ReadOptions options) {
    this.log = log;
    this.records = records;
    this.options = options;
  }

  /** The change log format in which a record was first read. */
  public static ChangeLogFormat changeLogOf(ErrorRecord record) {
    return ErrorPosition.parse(record.position()).changeLog();
  }

  @Override
  public List<Segment> poll() {
    return batch().stream().<Segment>map(Stored::new).toList();
  }

  @Override
  public void acknowledge() {
    log.remove(batch());
    acknowledged += batch().size();
  }

  @Override
  public boolean isExhausted() {
    return acknowledged == records.size();
  }

  private List<ErrorRecord> batch() {
    return records.subList(acknowledged, Math.min(acknowledged + BATCH, records.size()));
  }

  private final class Stored implements Segment {
    private final ErrorRecord error;
    private final ErrorPosition position;

    Stored(ErrorRecord error) {
      this.error = error;
      this.position = ErrorPosition.parse(error.position());
    }

    @Override
    public String name() {
      return error.source();
    }

    @Override
    public RecordReader open(@Nullable String held, ReadContext context) throws IOException {
      ByteInput input = Formats.input(error.record().getBytes(StandardCharsets.UTF_8));
      return Formats.openStored(position.format(), input, options, error.line(), context.notices());
    }

    @Override
    public String place(long offset) {
      return UUID.nameUUIDFromBytes((error.position() + offset).getBytes(StandardCharsets.UTF_8))
          .toString();
    }

    @Override
    public boolean includesPart(int part) {
      return position.part() == ErrorPosition.WHOLE_RECORD || position.part() == part;
    }
  }
}
