package dev.tarn.core.scan;

import dev.tarn.core.table.Column;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Some of a scan's rows, described so that a query engine can read them itself. */
public sealed interface ScanPart {
  /** How many rows the part gives. */
  long rowCount();

  /**
   * Rows of a local Parquet file. Columns are found by field id, and one that the file lacks reads
   * as its default.
   *
   * @param fileRows how many rows the file holds
   * @param deleted the positions to leave out; never changed once it is part of a scan
   */
  record ParquetFile(Path path, long fileRows, RoaringBitmap deleted, FileOrigin origin)
      implements ScanPart {
    public ParquetFile(Path path, long fileRows, RoaringBitmap deleted) {
      this(path, fileRows, deleted, FileOrigin.LOCAL);
    }

    /** Just the rows at the given positions. */
    public static ParquetFile only(Path path, long fileRows, RoaringBitmap positions) {
      return new ParquetFile(path, fileRows, RoaringBitmap.flip(positions, 0L, fileRows));
    }

    @Override
    public long rowCount() {
      return fileRows - deleted.getLongCardinality();
    }
  }

  /**
   * Rows that arrive as Arrow batches. Columns are found by name.
   *
   * @param identity equal only for parts with the same rows and columns, so that a reader may keep
   *     a copy
   * @param open starts a new pass over the rows; the caller closes the reader
   */
  record Batches(long rowCount, Object identity, Supplier<ArrowReader> open) implements ScanPart {}

  /** Rows that are fetched when asked for, and then only in the columns that are needed. */
  non-sealed interface Fetched extends ScanPart {
    /** Equal only for parts with the same rows. */
    Object identity();

    /** Whether later statements may meet the same identity, so that a copy is worth keeping. */
    boolean recurs();

    /** Starts a pass over some of the table's columns, at least one. */
    Pass open(List<Column> columns);

    /** One reading of the rows, in no order. */
    interface Pass extends AutoCloseable {
      /** A vector for each column, which the caller closes; null after the last rows. */
      @Nullable List<FieldVector> next();

      @Override
      void close();
    }
  }

  /** Rows that a cluster serves, where even a count is a read. */
  interface Remote extends Fetched {
    /** How many of the table's tablets hold the rows. */
    int tabletCount();
  }
}
