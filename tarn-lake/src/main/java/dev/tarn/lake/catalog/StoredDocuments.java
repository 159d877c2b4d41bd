package dev.tarn.lake.catalog;

import dev.tarn.core.store.Documents;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Documents in the catalog's database. Each change is one statement. */
final class StoredDocuments implements Documents {
  private static final String NAMED = " WHERE kind = ? AND name = ?";

  private final Database reads;
  private final Database durable;

  StoredDocuments(Database reads, Database durable) {
    this.reads = reads;
    this.durable = durable;
  }

  @Override
  public Optional<String> get(String kind, String name) {
    return reads
        .query("SELECT text FROM documents" + NAMED, row -> row.getString(1), kind, name)
        .stream()
        .findFirst();
  }

  @Override
  public Map<String, String> list(String kind) {
    return reads.pairs("SELECT name, text FROM documents WHERE kind = ?", kind);
  }

  @Override
  public boolean replace(
      String kind, String name, @Nullable String expected, @Nullable String text) {
    if (expected == null) {
      return text == null
          ? get(kind, name).isEmpty()
          : changes(
              "INSERT INTO documents VALUES (?, ?, ?) ON CONFLICT DO NOTHING", kind, name, text);
    }
    return text == null
        ? changes("DELETE FROM documents" + NAMED + " AND text = ?", kind, name, expected)
        : changes(
            "UPDATE documents SET text = ?" + NAMED + " AND text = ?", text, kind, name, expected);
  }

  private boolean changes(String sql, Object... parameters) {
    return durable.update(sql, parameters) == 1;
  }
}
