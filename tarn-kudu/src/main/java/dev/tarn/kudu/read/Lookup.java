package dev.tarn.kudu.read;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.Vectors;
import dev.tarn.kudu.schema.Mapping;
import dev.tarn.kudu.value.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds whole rows by their keys. */
public final class Lookup {
  private static final int KEYS_PER_SCAN = 20_000;

  private Lookup() {}

  /** The rows of those keys that have one. */
  public static Map<Key, List<@Nullable Object>> rows(KuduSnapshot snapshot, Set<Key> keys) {
    Map<Key, List<@Nullable Object>> found = new HashMap<>();
    List<Column> columns = snapshot.mapping().schema().columns();
    // Neighbouring keys share a scan, which then reads one stretch of each tablet.
    List<Key> sorted = keys.stream().sorted().toList();
    for (int from = 0; from < sorted.size(); from += KEYS_PER_SCAN) {
      List<Key> some = sorted.subList(from, Math.min(from + KEYS_PER_SCAN, sorted.size()));
      try (TabletScan scan = TabletScan.of(snapshot, columns, Predicates.ofKeys(snapshot, some))) {
        for (Block block = scan.next(); block != null; block = scan.next()) {
          collect(snapshot.mapping(), block, keys, found);
        }
      }
    }
    return found;
  }

  private static void collect(
      Mapping mapping, Block block, Set<Key> keys, Map<Key, List<@Nullable Object>> found) {
    List<Column> columns = mapping.schema().columns();
    try (block) {
      for (int i = 0; i < block.rowCount(); i++) {
        int row = i;
        Key key =
            mapping.keyOf(c -> Vectors.get(columns.get(c).type(), block.vectors().get(c), row));
        if (keys.contains(key)) {
          found.put(key, block.row(columns, row));
        }
      }
    }
  }
}
