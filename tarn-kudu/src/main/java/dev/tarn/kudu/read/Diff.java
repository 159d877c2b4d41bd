package dev.tarn.kudu.read;

import dev.tarn.core.table.Column;
import dev.tarn.kudu.value.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the net changes between two snapshots. A diff scan gives the later rows and the
 * deleted keys, and the earlier rows are looked up.
 */
public final class Diff implements AutoCloseable {
  private static final int CHUNK_ROWS = 50_000;

  private final KuduSnapshot earlier;
  private final List<Column> columns;
  private final TabletScan scan;

  public Diff(KuduSnapshot earlier, KuduSnapshot later) {
    this.earlier = earlier;
    this.columns = later.mapping().schema().columns();
    this.scan = TabletScan.since(earlier, later, columns);
  }

  /** Some of the changes; none after the last. */
  public List<RowChange> next() {
    List<RowChange> changes = new ArrayList<>();
    while (changes.isEmpty()) {
      Map<Key, @Nullable List<@Nullable Object>> after = touched();
      if (after.isEmpty()) {
        break;
      }
      Map<Key, List<@Nullable Object>> before = Lookup.rows(earlier, after.keySet());
      after.forEach(
          (key, row) -> {
            if (!Objects.equals(before.get(key), row)) {
              changes.add(new RowChange(key, before.get(key), row));
            }
          });
    }
    return changes;
  }

  @Override
  public void close() {
    scan.close();
  }

  private Map<Key, @Nullable List<@Nullable Object>> touched() {
    Map<Key, @Nullable List<@Nullable Object>> rows = new HashMap<>();
    while (rows.size() < CHUNK_ROWS) {
      try (Block block = scan.next()) {
        if (block == null) {
          break;
        }
        for (int i = 0; i < block.rowCount(); i++) {
          List<@Nullable Object> row = block.row(columns, i);
          rows.put(earlier.mapping().keyOf(row::get), block.deleted().get(i) ? null : row);
        }
      }
    }
    return rows;
  }
}
