package dev.tarn.ingest.destination;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A table's state entries as one run sees them, from one turn as its writer to the next. */
final class TableState {
  private final TableName table;
  private final Map<String, String> uncommitted = new HashMap<>();
  private final Map<String, String> known = new HashMap<>();
  private Map<String, String> stored = Map.of();

  TableState(TableName table) {
    this.table = table;
  }

  /** Starts a turn. Fails if another run has moved a position that this one has used. */
  void reload(Map<String, String> latest) {
    known.forEach(
        (key, value) -> {
          if (!value.equals(latest.getOrDefault(key, ""))) {
            throw new TarnException(
                ErrorCode.COMMIT_CONFLICT,
                "Another run is applying the same source to %s (%s): stop one of the two",
                table,
                key.substring(key.indexOf(':') + 1));
          }
        });
    stored = latest;
    uncommitted.clear();
  }

  /** The entries as they were when the turn began. */
  Map<String, String> stored() {
    return stored;
  }

  @Nullable String get(String key) {
    String value =
        uncommitted.getOrDefault(
            key, known.computeIfAbsent(key, unused -> stored.getOrDefault(key, "")));
    return value.isEmpty() ? null : value;
  }

  /** An empty value removes the entry. */
  void set(String key, String value) {
    if (!value.equals(Objects.toString(get(key), ""))) {
      uncommitted.put(key, value);
    }
  }

  boolean hasChanged() {
    return !uncommitted.isEmpty();
  }

  /** The entries for the next commit. */
  Map<String, String> take() {
    Map<String, String> entries = Map.copyOf(uncommitted);
    known.putAll(entries);
    uncommitted.clear();
    return entries;
  }
}
