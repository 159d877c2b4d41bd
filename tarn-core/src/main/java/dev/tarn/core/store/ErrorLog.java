package dev.tarn.core.store;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records that ingest set aside. */
public interface ErrorLog {
  /**
   * Stores records durably. Call it before committing the position that passes them: a record read
   * again after a crash replaces its earlier entry.
   */
  void add(List<ErrorRecord> records);

  /** Forgets the records that have the table, source and position of one of these. */
  void remove(List<ErrorRecord> records);

  /** Every record, oldest first. */
  List<ErrorRecord> records();

  long count();

  /** The latest records, newest first. */
  List<ErrorRecord> newest(long most);

  /**
   * A record that could not be applied.
   *
   * @param source where it came from, as users name it
   * @param position with the table and the source, identifies the record
   * @param record the whole record as it was read
   */
  record ErrorRecord(
      @Nullable String table,
      String source,
      String position,
      long line,
      String code,
      String message,
      String record,
      Instant at) {}
}
