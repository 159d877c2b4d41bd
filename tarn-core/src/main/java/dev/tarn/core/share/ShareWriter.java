package dev.tarn.core.share;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import java.util.List;

/**
 * Writes one share of a table, by the rules of {@link TableWriter}. Keys of other shares count as
 * not stored, and must not be added.
 */
public interface ShareWriter extends AutoCloseable {
  List<Rejection> write(ChangeBatch batch, OnRejection onRejection);

  /** Empties the table. All of its shares must do so. */
  void truncate();

  /** The share's committed rows, and perhaps those of others. */
  Scan stored();

  /** Ends the files, and describes them for {@link SharedWriter#adopt}. */
  Written finish();

  /** Removes the files, unless they have been finished. */
  @Override
  void close();

  /** A plain value that only the store can read. */
  interface Written {}
}
