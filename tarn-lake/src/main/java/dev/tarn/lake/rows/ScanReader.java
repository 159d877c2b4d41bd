package dev.tarn.lake.rows;

import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.duckdb.ColumnBatches;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.duckdb.ScanBinder;
import dev.tarn.lake.io.ScannedFile;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.arrow.vector.FieldVector;

/** Reads Parquet files back into rows, through DuckDB. */
public final class ScanReader {
  private final DuckDb duck;

  private final long remoteBytes;

  public ScanReader(DuckDb duck) {
    this(duck, Long.MAX_VALUE);
  }

  /** A read without a clause holds about {@code remoteBytes} of remote files at a time. */
  public ScanReader(DuckDb duck, long remoteBytes) {
    this.duck = duck;
    this.remoteBytes = remoteBytes;
  }

  /** Rows that were read, and where each lies. */
  public record Chunk(Rows rows, int firstPart, LongCells parts, LongCells positions) {
    public static Chunk empty(List<Column> columns) {
      return new Chunk(
          Rows.create(columns), 0, new LongCells(DataType.INT), new LongCells(DataType.BIGINT));
    }

    /** Notes where the rows that were just added lie. */
    public void addPlaces(int part, int[] added) {
      for (int position : added) {
        parts.addLong(part);
        positions.addLong(position);
      }
    }

    /** The same rows, read from a selection of a longer list, as if from that list. */
    public Chunk renumbered(List<Integer> selection) {
      LongCells inList = new LongCells(DataType.INT);
      for (int row = 0; row < parts.size(); row++) {
        inList.addLong(selection.get(part(row)));
      }
      return new Chunk(rows, 0, inList, positions);
    }

    /** The index of the row's file in the list that was read. */
    public int part(int row) {
      return firstPart + (int) parts.at(row);
    }

    public int position(int row) {
      return (int) positions.at(row);
    }
  }

  /** Hands over every batch as it comes. */
  public void read(List<? extends ScanPart> files, List<Column> columns, Consumer<Chunk> consumer) {
    read(files, columns, "", rows -> true, consumer);
  }

  /**
   * Hands over the rows in chunks.
   *
   * @param clause SQL that filters or orders the rows, by their columns' names
   * @param isFull whether the rows gathered so far make a chunk
   */
  public void read(
      List<? extends ScanPart> files,
      List<Column> columns,
      String clause,
      Predicate<Rows> isFull,
      Consumer<Chunk> consumer) {
    int first = 0;
    long bytes = 0;
    for (int i = 0; i < files.size() && clause.isEmpty(); i++) {
      long size =
          files.get(i) instanceof ScanPart.ParquetFile file ? ScannedFile.of(file).bytes() : 0;
      if (bytes > 0 && size > remoteBytes - bytes) {
        readGroup(files.subList(first, i), first, columns, clause, isFull, consumer);
        first = i;
        bytes = 0;
      }
      bytes += size;
    }
    readGroup(files.subList(first, files.size()), first, columns, clause, isFull, consumer);
  }

  private void readGroup(
      List<? extends ScanPart> files,
      int firstPart,
      List<Column> columns,
      String clause,
      Predicate<Rows> isFull,
      Consumer<Chunk> consumer) {
    Scan scan = new Scan(List.copyOf(files), files.size());
    if (scan.rowCount() == 0) {
      return;
    }
    List<Column> all = ScanBinder.withPositions(columns);
    try (DuckConnection connection = duck.connect();
        ScanBinder binder = connection.scans();
        ColumnBatches batches =
            connection.batches(
                "FROM (" + binder.selectWithPositions(scan, columns) + ") " + clause, all)) {
      Rows rows = Rows.create(all);
      for (List<FieldVector> vectors = batches.next(); vectors != null; vectors = batches.next()) {
        try {
          rows.addAll(vectors);
        } finally {
          vectors.forEach(FieldVector::close);
        }
        if (isFull.test(rows)) {
          consumer.accept(chunk(rows, firstPart, columns));
          rows = Rows.create(all);
        }
      }
      if (rows.size() > 0) {
        consumer.accept(chunk(rows, firstPart, columns));
      }
    }
  }

  private static Chunk chunk(Rows rows, int firstPart, List<Column> columns) {
    return new Chunk(
        rows.project(columns),
        firstPart,
        (LongCells) rows.of(ScanBinder.PART),
        (LongCells) rows.of(ScanBinder.POSITION));
  }
}
