package dev.tarn.ingest.destination;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.ErrorLog.ErrorRecord;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.option.IngestOptions.OnRecordError;
import dev.tarn.ingest.source.ErrorPosition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies the error policy to records that fail. Safe for many threads. */
final class RecordErrors {
  private static final int BUFFERED_CHARACTERS = 4 << 20;
  private static final int EXAMPLES = 5;

  private final ErrorLog log;
  private final OnRecordError policy;
  private final List<ErrorRecord> pending = new ArrayList<>();
  private final List<ErrorRecord> examples = new ArrayList<>();
  private long pendingCharacters;
  private long stored;
  private long discarded;

  /** Ends a run at the record that failed under the stop policy. */
  static final class Stop extends RuntimeException {
    final RecordPlace place;
    final ErrorCode code;

    Stop(RecordPlace place, ErrorCode code, String message) {
      super(message);
      this.place = place;
      this.code = code;
    }
  }

  RecordErrors(ErrorLog log, OnRecordError policy) {
    this.log = log;
    this.policy = policy;
  }

  synchronized void add(
      @Nullable TableName table, RecordPlace place, ErrorCode code, String message) {
    OnRecordError action = code == ErrorCode.MISSING_FIELD ? OnRecordError.ERROR : policy;
    switch (action) {
      case STOP -> throw new Stop(place, code, message);
      case DISCARD -> discarded++;
      case ERROR -> keep(table, place, code, message);
    }
  }

  synchronized void discard() {
    discarded++;
  }

  /** Stores what was added. It must precede the commit of any position past those records. */
  synchronized void flush() {
    if (!pending.isEmpty()) {
      log.add(List.copyOf(pending));
      pending.clear();
      pendingCharacters = 0;
    }
  }

  synchronized long stored() {
    return stored;
  }

  synchronized long discarded() {
    return discarded;
  }

  synchronized List<ErrorRecord> examples() {
    return examples.stream()
        .sorted(Comparator.comparing(ErrorRecord::source).thenComparingLong(ErrorRecord::line))
        .toList();
  }

  private void keep(@Nullable TableName table, RecordPlace place, ErrorCode code, String message) {
    Origin origin = place.origin();
    // The text's hash keeps apart the errors of a file and of one that later took its name.
    String identity =
        origin.segment().place(place.offset()) + "-" + Integer.toHexString(place.text().hashCode());
    ErrorRecord error =
        new ErrorRecord(
            table == null ? null : table.toString(),
            origin.segment().name(),
            new ErrorPosition(origin.format(), origin.changeLog(), place.part(), identity)
                .toString(),
            place.line(),
            code.name(),
            message,
            origin.header() + place.text(),
            Instant.now());
    pending.add(error);
    if (stored++ < EXAMPLES) {
      examples.add(error);
    }
    pendingCharacters += error.record().length() + message.length();
    if (pendingCharacters > BUFFERED_CHARACTERS) {
      flush();
    }
  }
}
