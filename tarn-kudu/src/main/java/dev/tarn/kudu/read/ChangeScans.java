package dev.tarn.kudu.read;

import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart.Remote;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.Vectors;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** The changes between two snapshots as scans. Few are kept from the pass that counts them. */
final class ChangeScans {
  private static final long KEPT_CELLS = 2_000_000;

  private final KuduSnapshot earlier;
  private final KuduSnapshot later;
  private @Nullable List<List<RowChange>> kept;
  private long added;
  private long removed;

  private ChangeScans(KuduSnapshot earlier, KuduSnapshot later) {
    this.earlier = earlier;
    this.later = later;
  }

  static Changes between(KuduSnapshot earlier, KuduSnapshot later) {
    ChangeScans changes = new ChangeScans(earlier, later);
    changes.count();
    return new Changes(
        changes.scan(RowChange::after, changes.added),
        changes.scan(RowChange::before, changes.removed));
  }

  private void count() {
    kept = new ArrayList<>();
    try (Diff diff = new Diff(earlier, later)) {
      for (List<RowChange> chunk = diff.next(); !chunk.isEmpty(); chunk = diff.next()) {
        added += chunk.stream().filter(change -> change.after() != null).count();
        removed += chunk.stream().filter(change -> change.before() != null).count();
        if (kept != null && (added + removed) * later.mapping().places().size() <= KEPT_CELLS) {
          kept.add(chunk);
        } else {
          kept = null;
        }
      }
    }
    later.checkTablets();
  }

  private Scan scan(Side side, long rows) {
    return rows == 0 ? Scan.EMPTY : new Scan(List.of(new Part(side, rows)), later.tablets().size());
  }

  private interface Side {
    @Nullable List<@Nullable Object> of(RowChange change);
  }

  private final class Part implements Remote {
    private final Side side;
    private final long rows;

    Part(Side side, long rows) {
      this.side = side;
      this.rows = rows;
    }

    @Override
    public long rowCount() {
      return rows;
    }

    @Override
    public Object identity() {
      return this;
    }

    @Override
    public boolean recurs() {
      return false;
    }

    @Override
    public int tabletCount() {
      return later.tablets().size();
    }

    @Override
    public Pass open(List<Column> columns) {
      Iterator<List<RowChange>> chunks =
          kept == null ? Collections.emptyIterator() : kept.iterator();
      Diff again = kept == null ? new Diff(earlier, later) : null;
      return new Pass() {
        @Override
        public @Nullable List<FieldVector> next() {
          List<RowChange> chunk =
              again != null ? again.next() : chunks.hasNext() ? chunks.next() : List.of();
          if (chunk.isEmpty() && again != null) {
            later.checkTablets();
          }
          return chunk.isEmpty() ? null : columns.stream().map(c -> vector(c, chunk)).toList();
        }

        @Override
        public void close() {
          if (again != null) {
            again.close();
          }
        }
      };
    }

    private FieldVector vector(Column column, List<RowChange> chunk) {
      int position = later.mapping().schema().indexOf(column.name());
      FieldVector vector = Vectors.create(column.name(), column.type());
      int count = 0;
      for (RowChange change : chunk) {
        List<@Nullable Object> row = side.of(change);
        if (row != null) {
          Vectors.set(column.type(), vector, count++, row.get(position));
        }
      }
      vector.setValueCount(count);
      return vector;
    }
  }
}
