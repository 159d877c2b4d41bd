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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Error records as a source. A record that fails again becomes a new entry, so every old one can go
 * once the rows are committed. Until then, each table's position says which of them it has.
 */
public final class ErrorReplay implements Source {
  private static final int BATCH = 10_000;

  private final ErrorLog log;
  private final List<Stored> segments = new ArrayList<>();
  private final Map<String, Integer> numbers = new HashMap<>();
  private final ReadOptions options;
  private final String key;
  private int acknowledged;

  /**
   * Prepares to replay the chosen records.
   *
   * @param records all those of one table and change log format, oldest first
   */
  public ErrorReplay(
      ErrorLog log, List<ErrorRecord> records, Predicate<ErrorRecord> chosen, ReadOptions options) {
    this.log = log;
    this.options = options;
    for (ErrorRecord error : records) {
      if (chosen.test(error)) {
        Stored stored = new Stored(error, segments.size());
        numbers.put(stored.identity, stored.number);
        segments.add(stored);
      }
    }
    // A position speaks for all records before its own, which holds only if none was left out.
    this.key =
        "ingest.replay:"
            + changeLogOf(records.get(0))
            + (records.get(0).table() == null ? ",any" : "")
            + (segments.size() < records.size() ? ",some" : "");
  }

  /** The change log format in which a record was first read. */
  public static ChangeLogFormat changeLogOf(ErrorRecord record) {
    return ErrorPosition.parse(record.position()).changeLog();
  }

  @Override
  public List<Segment> poll() {
    return List.copyOf(batch());
  }

  @Override
  public void acknowledge() {
    log.remove(batch().stream().map(stored -> stored.error).toList());
    acknowledged += batch().size();
  }

  @Override
  public boolean isExhausted() {
    return acknowledged == segments.size();
  }

  private List<Stored> batch() {
    return segments.subList(acknowledged, Math.min(acknowledged + BATCH, segments.size()));
  }

  private static String digest(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
  }

  private final class Stored implements Segment {
    private final ErrorRecord error;
    private final ErrorPosition position;
    private final String identity;
    private final int number;

    Stored(ErrorRecord error, int number) {
      this.error = error;
      this.position = ErrorPosition.parse(error.position());
      this.identity = digest(error.source() + error.position() + error.at());
      this.number = number;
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
    public Optional<String> positionKey() {
      return Optional.of(key);
    }

    @Override
    public long heldUpTo(String held) {
      List<String> parts = StoredPosition.read(held);
      int last = numbers.getOrDefault(parts.get(0), -1);
      if (last == number) {
        return Long.parseLong(parts.get(1));
      }
      return last > number && !key.endsWith(",some") ? Long.MAX_VALUE : 0;
    }

    @Override
    public String position(long offset, long line) {
      return StoredPosition.write(identity, offset);
    }

    @Override
    public String place(long offset) {
      return digest(error.position() + offset);
    }

    @Override
    public boolean includesPart(int part) {
      return position.part() == ErrorPosition.WHOLE_RECORD || position.part() == part;
    }
  }
}
