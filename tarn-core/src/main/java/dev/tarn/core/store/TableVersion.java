package dev.tarn.core.store;

import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A table as one commit left it. Nothing that it needs is removed until it is closed. */
public interface TableVersion extends AutoCloseable {
  /**
   * Grows with each commit, and compaction does not change it. Where others write the table too, it
   * is a moment of the store's clock, so two versions may hold the same rows.
   */
  long number();

  /**
   * Tells this version, or an earlier one, from any other that has had its number. Numbers come
   * again when a table is set back to older metadata. Empty if the version is no longer kept, or if
   * the store's numbers never come again.
   */
  default String mark(long version) {
    return "";
  }

  TableDefinition definition();

  /** Columns that a scan can also read but {@code SELECT *} leaves out, such as {@code _offset}. */
  List<Column> systemColumns();

  long rowCount();

  /** For weighing plans, where an exact count would cost a scan. */
  default long estimatedRowCount() {
    return rowCount();
  }

  /** Whether its scans are {@link dev.tarn.core.scan.ScanPart.Remote}. */
  default boolean isRemote() {
    return false;
  }

  /** Every row that may match the filter. */
  Scan scan(Filter filter);

  /**
   * The rows added and removed since an earlier version, readable with this version's columns.
   * Empty when the history between the two is gone.
   */
  Optional<Changes> changesSince(long earlier);

  /**
   * One side of this version's {@link #changesSince changes}, in the form that is quickest to read
   * on this machine. Only the given columns can be read from it.
   */
  default Scan gather(Scan changed, List<Column> columns) {
    return changed;
  }

  /** The latest value that commits gave to each key of {@link Commit#state}. */
  Map<String, String> state();

  /** The data and delete files of this version. */
  List<StoredFile> files();

  @Override
  void close();
}
