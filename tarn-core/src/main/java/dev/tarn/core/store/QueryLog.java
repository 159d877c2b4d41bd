package dev.tarn.core.store;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Recent statements, kept across restarts. A crash may lose the last few. */
public interface QueryLog {
  /** Adds entries, and forgets the oldest beyond the log's size. */
  void add(List<Entry> entries);

  /** The kept entries, oldest first. */
  List<Entry> entries();

  /** How many queries each view has answered, by its table's id. Counts outlive the entries. */
  Map<String, Long> viewHits();

  /**
   * One statement.
   *
   * @param schema the session's default schema, which gives the statement's names their meaning
   * @param views the names of the views that answered it, by their tables' ids
   * @param errorCode null if it succeeded
   * @param user null for a local session, and in what release 0.1.0 logged
   */
  record Entry(
      Instant startedAt,
      String sql,
      String schema,
      double elapsedMillis,
      long rowCount,
      Map<String, String> views,
      @Nullable String errorCode,
      @Nullable String user) {}
}
