package dev.tarn.lake.catalog;

import dev.tarn.core.store.QueryLog;
import dev.tarn.lake.io.Json;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.util.DateTimeUtil;

/** Recent statements in the catalog, written without a sync. */
final class StoredQueryLog implements QueryLog {
  private static final int KEPT_ENTRIES = 10_000;

  private final Database database;
  private final boolean readOnly;

  StoredQueryLog(Database database, boolean readOnly) {
    this.readOnly = readOnly;
    this.database = database;
  }

  @Override
  public void add(List<Entry> entries) {
    if (entries.isEmpty() || readOnly) {
      return;
    }
    database.transaction(
        "queries",
        () -> {
          entries.forEach(this::insert);
          database.update(
              "DELETE FROM queries WHERE id <= (SELECT max(id) FROM queries) - ?", KEPT_ENTRIES);
        });
  }

  private void insert(Entry entry) {
    database.update(
        "INSERT INTO queries (started_at, sql, schema, elapsed_ms, row_count, views, error_code)"
            + " VALUES (?, ?, ?, ?, ?, ?, ?)",
        DateTimeUtil.microsFromInstant(entry.startedAt()),
        entry.sql(),
        entry.schema(),
        entry.elapsedMillis(),
        entry.rowCount(),
        entry.views().isEmpty() ? "{}" : Json.of(entry.views()).toString(),
        entry.errorCode());
    for (String view : entry.views().keySet()) {
      database.update(
          "INSERT INTO view_hits VALUES (?, 1) ON CONFLICT (table_id)"
              + " DO UPDATE SET hits = view_hits.hits + 1",
          view);
    }
  }

  @Override
  public List<Entry> entries() {
    return database.query(
        "SELECT started_at, sql, schema, elapsed_ms, row_count, views, error_code FROM queries"
            + " ORDER BY id",
        row ->
            new Entry(
                Instant.EPOCH.plus(row.getLong(1), ChronoUnit.MICROS),
                row.getString(2),
                row.getString(3),
                row.getDouble(4),
                row.getLong(5),
                Json.toMap(Json.parse(row.getString(6))),
                row.getString(7)));
  }

  @Override
  public Map<String, Long> viewHits() {
    return database
        .query("SELECT * FROM view_hits", row -> Map.entry(row.getString(1), row.getLong(2)))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
