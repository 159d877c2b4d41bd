package dev.tarn.live.database;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.live.url.SourceUrl;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * What differs between the servers that can be mirrored.
 *
 * <p>A coordinate is a place in the server's log, as text that sorts in the log's order. An offset
 * is what Debezium needs in order to go on from such a place.
 */
public interface Database extends AutoCloseable {
  /** What a run of Debezium's engine is for. */
  enum Purpose {
    /** Reads tables, and fixes the place from which the stream goes on. */
    FIRST_SNAPSHOT,
    /** Reads tables, and leaves the stream's place alone. */
    LATER_SNAPSHOT,
    STREAM
  }

  /** The connector's name in its events. */
  String connector();

  /** What the events of a table that {@link #tables} has listed would show, if that is known. */
  default Optional<Shape> shape(String table) throws ConnectionLost {
    return Optional.empty();
  }

  /**
   * Checks that the server can be mirrored, and lists the included tables as {@code schema.table}.
   */
  Map<String, Columns> tables() throws ConnectionLost;

  /**
   * Makes the server ready for a run of the engine, and returns the connector's settings.
   *
   * @param name is this mirror's own, for what it keeps on the server
   * @param folder is this mirror's own, for what it keeps here
   * @param tables every table that is mirrored
   * @param selected those that this run reads
   */
  Map<String, String> prepare(
      Purpose purpose, String name, Path folder, Set<String> tables, Set<String> selected)
      throws ConnectionLost;

  /** Fails if the changes after an offset are gone, where the connector would not notice. */
  default void checkResumable(String name, Map<String, ?> offset) throws ConnectionLost {}

  /** Frees what a run of the engine held, now that all before the offset is committed. */
  default void release(String name, Map<String, ?> offset) throws ConnectionLost {}

  /** Removes all that the mirror keeps on the server. */
  default void forget(String name) throws ConnectionLost {}

  /** A coordinate that the stream reaches only after every change that is committed by now. */
  String now() throws ConnectionLost;

  /** Whether a stream that starts at the log's end may never say that it is there. */
  default boolean isSilentWhenIdle() {
    return false;
  }

  String coordinate(Map<String, ?> offset);

  /**
   * The coordinate of a row's change: null if it is that of the commit to come, and empty if the
   * server has none.
   */
  @Nullable String coordinateOfChange(SourceRecord change);

  /** The offset from which no change after this record is missed, if the record gives one. */
  Optional<Map<String, ?>> offsetAfter(SourceRecord record);

  /** The offset from which the stream goes on after a snapshot that ended at this one. */
  Map<String, ?> offsetAfterSnapshot(Map<String, ?> offset);

  @Override
  void close();

  static TarnException refusal(SourceUrl url, String reason) {
    return new TarnException(ErrorCode.SOURCE_FAILED, "Cannot mirror %s: %s", url, reason);
  }

  static TarnException denied(SourceUrl url, Exception cause) {
    return new TarnException(
        ErrorCode.SOURCE_FAILED,
        cause,
        "%s refused Tarn (%s): check the URL, the password and the user's rights",
        url,
        url.describe(cause));
  }

  /** Debezium's lists hold patterns, with commas between them. */
  static String patterns(Collection<String> names) {
    return names.stream()
        .map(name -> name.replaceAll("[^\\p{L}\\p{N}_]", "\\\\$0"))
        .collect(joining(","));
  }
}
