package dev.tarn.ingest.destination;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.ErrorLog.ErrorRecord;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.option.IngestOptions.OnRecordError;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies the error policy to records that fail. Safe for many threads. */
final class RecordErrors {
  private static final int BUFFERED_CHARACTERS = 4 << 20;
  private static final int EXAMPLES = 5;

  private final Targets targets;
  private final ErrorLog log;
  private final OnRecordError policy;
  private final Tally tally;
  private final List<ErrorRecord> pending = new ArrayList<>();
  private final List<ErrorRecord> obsolete = new ArrayList<>();
  private final List<ErrorRecord> examples = new ArrayList<>();
  private long pendingCharacters;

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

  RecordErrors(Targets targets, OnRecordError policy, Tally tally) {
    this.targets = targets;
    this.log = targets.store().errors();
    this.policy = policy;
    this.tally = tally;
  }

  void add(@Nullable TableName table, RecordPlace place, ErrorCode code, String message) {
    if (policy == OnRecordError.STOP && code != ErrorCode.MISSING_FIELD) {
      throw new Stop(place, code, message);
    }
    add(table, place.kept(), code, message);
  }

  synchronized void add(
      @Nullable TableName table, KeptRecord record, ErrorCode code, String message) {
    if (policy == OnRecordError.DISCARD && code != ErrorCode.MISSING_FIELD) {
      tally.countDiscarded(1);
      return;
    }
    ErrorRecord error =
        new ErrorRecord(
            table == null ? null : targets.label(table),
            record.source(),
            record.position(),
            record.line(),
            code.name(),
            message,
            record.text(),
            Instant.now());
    pending.add(error);
    if (tally.countError() < EXAMPLES) {
      examples.add(error);
    }
    pendingCharacters += error.record().length() + message.length();
    if (pendingCharacters > BUFFERED_CHARACTERS) {
      flush();
    }
  }

  /** Has the next flush remove error records of earlier runs. */
  synchronized void forget(List<ErrorRecord> earlier) {
    obsolete.addAll(earlier);
  }

  /** Stores what was added. It must precede the commit of any position past those records. */
  synchronized void flush() {
    if (!obsolete.isEmpty()) {
      log.remove(List.copyOf(obsolete));
      obsolete.clear();
    }
    if (!pending.isEmpty()) {
      log.add(List.copyOf(pending));
      pending.clear();
      pendingCharacters = 0;
    }
  }

  synchronized List<ErrorRecord> examples() {
    return examples.stream()
        .sorted(Comparator.comparing(ErrorRecord::source).thenComparingLong(ErrorRecord::line))
        .toList();
  }
}
