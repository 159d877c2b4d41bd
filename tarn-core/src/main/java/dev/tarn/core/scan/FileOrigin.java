package dev.tarn.core.scan;

import dev.tarn.core.table.Column;
import java.util.List;

/** Where a scanned file comes from, and what its table knows about it that the file does not. */
public interface FileOrigin {
  /** A file that lies at its path. */
  FileOrigin LOCAL = () -> Hold.NONE;

  /** Starts to bring the file to its path, where it then stays until the hold is closed. */
  Hold hold();

  /** The columns, with the values that this file's rows have in those it lacks as defaults. */
  default List<Column> columns(List<Column> columns) {
    return columns;
  }

  /** A claim on a file's local copy. */
  interface Hold extends AutoCloseable {
    Hold NONE = () -> {};

    /** Returns once the file is at its path. */
    default void await() {}

    @Override
    void close();
  }
}
