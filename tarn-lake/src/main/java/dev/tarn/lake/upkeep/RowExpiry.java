package dev.tarn.lake.upkeep;

import dev.tarn.core.scan.Filter;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.LogColumns;
import dev.tarn.lake.commit.FileChanges;
import dev.tarn.lake.commit.SnapshotCommit;
import dev.tarn.lake.layout.FileStatistics;
import dev.tarn.lake.rows.LongCells;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.TableState;
import dev.tarn.lake.write.TableEditor;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/** Removes the rows of a log table that are older than its {@code log.ttl}, as a new version. */
final class RowExpiry {
  private RowExpiry() {}

  /** The caller holds the table. */
  static void run(TableEditor editor) {
    TableState state = editor.latest();
    Duration ttl = state.shape().options().logTtl();
    Instant now = state.head().warehouse().now();
    if (ttl == null || ttl.compareTo(Duration.between(Instant.EPOCH, now)) > 0) {
      return;
    }
    Column time = state.shape().column(LogColumns.APPENDED_AT);
    long cutoff = ChronoUnit.MICROS.between(Instant.EPOCH, now.minus(ttl));
    Filter old = new Filter.Compare(time, Filter.Comparison.LESS, cutoff);
    if (state.scan(old).fileCount() == 0 && state.log().since().isAfter(now.minus(ttl))) {
      return;
    }
    state = editor.checkpoint();
    // Rows from other engines have no time, and stay.
    Filter kept =
        new Filter.Or(
            List.of(
                new Filter.Compare(time, Filter.Comparison.GREATER_OR_EQUAL, cutoff),
                new Filter.IsNull(time)));
    FileChanges files = new FileChanges(state.base().files());
    List<DataEntry> mixed = new ArrayList<>();
    for (DataEntry entry : state.dataFiles()) {
      FileStatistics statistics = new FileStatistics(entry.file(), state.shape().schema());
      if (!statistics.mayMatch(kept)) {
        files.remove(entry);
      } else if (statistics.mayMatch(old)) {
        mixed.add(entry);
      }
    }
    files.deleteWhere(
        state,
        mixed,
        List.of(time),
        rows -> {
          LongCells times = (LongCells) rows.of(time);
          return row -> !times.isNull(row) && times.at(row) < cutoff;
        });
    if (!files.isEmpty()) {
      SnapshotCommit.after(editor.loader(), state, files)
          .withDeleteMode(state.shape().options().maintenanceDeletes())
          .asVersion(state.version() + 1, "expire");
    }
  }
}
