package dev.tarn.core.store;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.TableDefinition;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The one writer of a table. Writes gather until {@link #commit}, which makes all of them durable
 * and visible, or none. Not safe for several threads.
 *
 * <p>A store that shares a table with other systems' writers cannot hide uncommitted rows. It takes
 * them back instead, if the writer is closed without a commit.
 */
public interface TableWriter extends AutoCloseable {
  /** The definition that batches must follow. No one else can change it while this is open. */
  TableDefinition definition();

  /**
   * Applies changes in order, each on top of all that was written before. The caller still owns the
   * batch, and may close it at once. Memory stays bounded however much is written before a commit.
   *
   * @return the rows that were not applied, in ascending order; a move is given once, at its first
   *     row
   */
  List<Rejection> write(ChangeBatch batch, OnRejection onRejection);

  /**
   * The row with this key, uncommitted writes included, as values in the schema's order. A row in a
   * data file costs a read of that file.
   */
  Optional<List<@Nullable Object>> find(List<Object> key);

  /** Whether {@link #find} would give a row. */
  default boolean contains(List<Object> key) {
    return find(key).isPresent();
  }

  /** Removes every row, those written since the last commit too. */
  void truncate();

  /** Returns the new version, or the current one if there was nothing at all to commit. */
  long commit(Commit commit);

  /**
   * Commits and closes. The next writer may start while this one waits for the disk, so that small
   * writes from many clients share one sync.
   */
  default long commitAndClose(Commit commit) {
    long version = commit(commit);
    close();
    return version;
  }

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
