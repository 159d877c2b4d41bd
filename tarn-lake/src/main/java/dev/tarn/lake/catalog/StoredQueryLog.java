package dev.tarn.lake.catalog;

import dev.tarn.core.store.QueryLog;
import dev.tarn.core.type.Values;
import dev.tarn.lake.io.Json;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Recent statements in the catalog, written without a sync. The column for their users is added
 * with the first entry that has one. Release 0.1.0 names its columns, so it can still use the
 * table.
 */
final class StoredQueryLog implements QueryLog {
  private static final int KEPT_ENTRIES = 10_000;
  private static final String COLUMNS =
      "started_at, sql, schema, elapsed_ms, row_count, views, error_code";

  private final Database database;
  private final CatalogDatabase target;

  StoredQueryLog(CatalogDatabase target, Database database) {
    this.target = target;
    this.database = database;
  }

  @Override
  public void add(List<Entry> entries) {
    if (entries.isEmpty() || target.isReadOnly()) {
      return;
    }
    database.transaction(
        "queries",
        () -> {
          if (entries.stream().anyMatch(entry -> entry.user() != null) && !hasUsers()) {
            database.script("ALTER TABLE queries ADD COLUMN user_name TEXT");
          }
          entries.forEach(this::insert);
          database.update(
              "DELETE FROM queries WHERE id <= (SELECT max(id) FROM queries) - ?", KEPT_ENTRIES);
        });
  }

  private void insert(Entry entry) {
    @Nullable Object[] cells = {
      Values.micros(entry.startedAt()),
      entry.sql(),
      entry.schema(),
      entry.elapsedMillis(),
      entry.rowCount(),
      entry.views().isEmpty() ? "{}" : Json.of(entry.views()).toString(),
      entry.errorCode(),
      entry.user()
    };
    if (entry.user() == null) {
      database.update(
          "INSERT INTO queries (" + COLUMNS + ") VALUES (?, ?, ?, ?, ?, ?, ?)",
          Arrays.copyOf(cells, cells.length - 1));
    } else {
      database.update(
          "INSERT INTO queries (" + COLUMNS + ", user_name) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
          cells);
    }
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
        "SELECT "
            + COLUMNS
            + ", "
            + (hasUsers() ? "user_name" : "NULL")
            + " FROM queries ORDER BY id",
        row ->
            new Entry(
                Values.instant(row.getLong(1)),
                row.getString(2),
                row.getString(3),
                row.getDouble(4),
                row.getLong(5),
                Json.toMap(Json.parse(row.getString(6))),
                row.getString(7),
                row.getString(8)));
  }

  @Override
  public Map<String, Long> viewHits() {
    return database
        .query("SELECT * FROM view_hits", row -> Map.entry(row.getString(1), row.getLong(2)))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private boolean hasUsers() {
    return target.hasColumn(database, "queries", "user_name");
  }
}
