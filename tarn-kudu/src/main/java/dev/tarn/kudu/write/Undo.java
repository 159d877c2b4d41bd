package dev.tarn.kudu.write;

import dev.tarn.kudu.read.KuduSnapshot;
import dev.tarn.kudu.read.Lookup;
import dev.tarn.kudu.read.RowChange;
import dev.tarn.kudu.value.Key;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out what it takes to bring keys back to an earlier snapshot. */
final class Undo {
  private Undo() {}

  /** The keys whose rows differ between two snapshots. */
  static List<RowChange> differences(Set<Key> keys, KuduSnapshot earlier, KuduSnapshot later) {
    Map<Key, List<@Nullable Object>> before = Lookup.rows(earlier, keys);
    Map<Key, List<@Nullable Object>> after = Lookup.rows(later, keys);
    return keys.stream()
        .filter(key -> !Objects.equals(before.get(key), after.get(key)))
        .map(key -> new RowChange(key, before.get(key), after.get(key)))
        .toList();
  }
}
