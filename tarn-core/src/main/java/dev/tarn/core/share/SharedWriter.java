package dev.tarn.core.share;

import dev.tarn.core.scan.Scan;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.TableName;
import dev.tarn.core.task.Cluster;
import java.util.List;
import java.util.Optional;

/**
 * A table's writer that can hand its work to a cluster's tasks, each with a share of the keys.
 *
 * <p>The tasks see the table as its last commit left it. So within one transaction, each key may be
 * written by one round of tasks at most, and none by the writer itself.
 */
public interface SharedWriter {
  /** Present if the table's store works on a cluster. */
  static Optional<SharedWriter> of(TableWriter writer) {
    return writer instanceof Source source ? source.shared() : Optional.empty();
  }

  /** A {@link TableWriter} that may be shared. */
  interface Source {
    Optional<SharedWriter> shared();
  }

  TableName table();

  Cluster cluster();

  /**
   * Divides the table's keys.
   *
   * @param newRows about how many rows will be added
   */
  Shares shares(long newRows);

  /** Makes what the shares wrote part of the next commit. It takes one result of each. */
  void adopt(List<ShareWriter.Written> results);

  /** A scan as tasks can read it. Rows that are in none of the store's files are copied. */
  PortableScan portable(Scan scan);
}
