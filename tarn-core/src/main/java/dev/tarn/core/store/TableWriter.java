package dev.tarn.core.store;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.TableDefinition;
import java.util.List;

/**
 * The one writer of a table. Writes gather until {@link #commit}, which makes all of them durable
 * and visible, or none. Not safe for several threads.
 */
public interface TableWriter extends AutoCloseable {
  /** The definition that batches must follow. No one else can change it while this is open. */
  TableDefinition definition();

  /**
   * Applies changes in order, each on top of all that was written before. The caller still owns the
   * batch, and may close it at once. Memory stays bounded however much is written before a commit.
   *
   * @return the rows that were not applied, in ascending order
   */
  List<Rejection> write(ChangeBatch batch, OnRejection onRejection);

  /** Removes every row, those written since the last commit too. */
  void truncate();

  /** Returns the new version, or the current one if there was nothing at all to commit. */
  long commit(Commit commit);

  /** Changes the definition at once. There must be no uncommitted writes. */
  void alter(Alteration alteration);

  /** Runs upkeep, which changes no row. There must be no uncommitted writes. */
  void maintain(Maintenance maintenance);

  /** Discards uncommitted writes and lets the next writer in. */
  @Override
  void close();

  /** What becomes of the rows after one that is rejected. */
  enum OnRejection {
    /** They are applied. */
    SKIP,
    /** They are not; the rows before it are. */
    STOP
  }

  /** A row of a batch that clashes with the table, such as an insert of a stored key. */
  record Rejection(int row, ErrorCode code, String message) {}
}
