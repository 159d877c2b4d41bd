package dev.tarn.lake.rows;

import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.table.Column;
import dev.tarn.duckdb.ColumnBatches;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.duckdb.ScanBinder;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.arrow.vector.FieldVector;

/** Reads Parquet files back into rows, through DuckDB. */
public final class ScanReader {
  private final DuckDb duck;

  public ScanReader(DuckDb duck) {
    this.duck = duck;
  }

  /** Rows that were read, and where each lies. */
  public record Chunk(Rows rows, LongCells parts, LongCells positions) {
    /** The index of the row's file in the list that was read. */
    public int part(int row) {
      return (int) parts.at(row);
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
          consumer.accept(chunk(rows, columns));
          rows = Rows.create(all);
        }
      }
      if (rows.size() > 0) {
        consumer.accept(chunk(rows, columns));
      }
    }
  }

  private static Chunk chunk(Rows rows, List<Column> columns) {
    return new Chunk(
        rows.project(columns),
        (LongCells) rows.of(ScanBinder.PART),
        (LongCells) rows.of(ScanBinder.POSITION));
  }
}
