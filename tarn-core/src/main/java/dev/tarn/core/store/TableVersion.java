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
  /** The table's own commit number: 0 when it is created. Compaction does not change it. */
  long number();

  TableDefinition definition();

  /** Columns that a scan can also read but {@code SELECT *} leaves out, such as {@code _offset}. */
  List<Column> systemColumns();

  long rowCount();

  /** Every row that may match the filter. */
  Scan scan(Filter filter);

  /**
   * The rows added and removed since an earlier version, readable with this version's columns.
   * Empty when the history between the two is gone.
   */
  Optional<Changes> changesSince(long earlier);

  /** The latest value that commits gave to each key of {@link Commit#state}. */
  Map<String, String> state();

  /** The data and delete files of this version. */
  List<StoredFile> files();

  @Override
  void close();
}
