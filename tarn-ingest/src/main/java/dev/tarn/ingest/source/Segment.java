package dev.tarn.ingest.source;

import dev.tarn.ingest.format.RecordReader;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A run of records from one place, such as the part of a file that is there now. It gives the same
 * records each time it is read.
 */
public interface Segment {
  /** The place as users name it, without secrets. */
  String name();

  /**
   * Starts a pass over the records.
   *
   * @param held a position that {@link #heldUpTo} has accepted, before which records may be skipped
   */
  RecordReader open(@Nullable String held, ReadContext context) throws IOException;

  /** Reads the records beside a pass that is under way, as far as that is possible. */
  default RecordReader reread(ReadContext context) throws IOException {
    return open(null, context);
  }

  /** The key under which each table keeps its position. Empty if there is none to keep. */
  default Optional<String> positionKey() {
    return Optional.empty();
  }

  /** The offset before which a table with this position has every record. */
  default long heldUpTo(String position) throws IOException {
    return 0;
  }

  /** The position of a table that has every record before an offset of the current pass. */
  default String position(long offset, long line) throws IOException {
    return "";
  }

  /** Says that the records before an offset have been passed on to their tables. */
  default void loaded(long offset, long line) throws IOException {}

  /** With a record's text, tells it apart from every other of the same source. */
  default String place(long offset) {
    return Long.toString(offset);
  }

  /** Whether a record's change with this number, counted from 0, is to be applied. */
  default boolean includesPart(int part) {
    return true;
  }

  /** Whether each table must get all of the records in one commit, or none of them. */
  default boolean isAtomic() {
    return false;
  }

  /**
   * The entries that a table commits with an atomic segment. Empty if its state shows that it has
   * it.
   */
  default Optional<Map<String, String>> receipt(Map<String, String> state) {
    return Optional.of(Map.of());
  }

  /** Whether this is a new snapshot, after which the source's earlier records mean nothing. */
  default boolean replacesLog() {
    return false;
  }

  /** When the source made the first of the changes, if it says. */
  default Optional<Instant> oldestChangeAt() {
    return Optional.empty();
  }

  /** The size in bytes, or 0 if it is not known. */
  default long size() {
    return 0;
  }

  /** How many of those bytes the current pass has read. Safe to call from any thread. */
  default long bytesRead() {
    return 0;
  }
}
