package dev.tarn.live.database;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Where a connector keeps the definitions that its log's changes follow. */
final class SchemaHistory {
  private static final String FILE = "schema-history.jsonl";

  private SchemaHistory() {}

  /** A first snapshot starts the history afresh, and a later one must not add to it. */
  static Map<String, String> settings(Database.Purpose purpose, Path folder) {
    if (purpose == Database.Purpose.LATER_SNAPSHOT) {
      return Map.of(
          "schema.history.internal", "io.debezium.relational.history.MemorySchemaHistory");
    }
    try {
      if (purpose == Database.Purpose.FIRST_SNAPSHOT) {
        Files.deleteIfExists(folder.resolve(FILE));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Map.of(
        "schema.history.internal",
        "io.debezium.storage.file.history.FileSchemaHistory",
        "schema.history.internal.file.filename",
        folder.resolve(FILE).toString());
  }
}
