package dev.tarn.duckdb;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.scan.FileOrigin;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.scan.ScanPart.Batches;
import dev.tarn.core.scan.ScanPart.Fetched;
import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.type.DataType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Writes SQL that reads scans, and keeps what that SQL refers to until it is closed. */
public final class ScanBinder implements AutoCloseable {
  /** The index of a row's part within its scan, as an INT. */
  public static final Column PART = Column.required(-1, "_tarn_part", DataType.INT);

  /** A row's position within its file, or among its batches, as a BIGINT. */
  public static final Column POSITION = Column.required(-2, "_tarn_position", DataType.BIGINT);

  // Up to this many positions are listed in the SQL, where they also skip row groups.
  private static final int LISTED_POSITIONS = 64;

  private final DuckConnection connection;
  private final Masks masks;
  private final BatchCopies batchCopies;
  private final ParquetFiles parquet;
  private final List<Runnable> releases = new ArrayList<>();

  ScanBinder(
      DuckConnection connection, Masks masks, BatchCopies batchCopies, ParquetFiles parquet) {
    this.connection = connection;
    this.masks = masks;
    this.batchCopies = batchCopies;
    this.parquet = parquet;
  }

  /** A query for the scan's rows. Equal text from one connection means equal rows. */
  public String select(Scan scan, List<Column> columns) {
    learnFooters(scan);
    List<String> selects = new ArrayList<>();
    List<Path> wholeFiles = new ArrayList<>();
    for (ScanPart part : scan.parts()) {
      if (part instanceof ParquetFile file
          && file.deleted().isEmpty()
          && file.origin().columns(columns).equals(columns)) {
        wholeFiles.add(file.path());
      } else if (part instanceof Fetched fetched) {
        selects.add(fetch(fetched, columns));
      } else if (part.rowCount() > 0) {
        selects.add(select(part, columns, null));
      }
    }
    selects.addAll(
        0,
        parquet.read(wholeFiles, columns).stream()
            .map(read -> "SELECT " + read.columns() + " FROM " + read.from())
            .toList());
    return unionAll(selects, columns);
  }

  /** A query for the given columns, then {@link #PART} and {@link #POSITION}. */
  public String selectWithPositions(Scan scan, List<Column> columns) {
    learnFooters(scan);
    List<String> selects = new ArrayList<>();
    for (int i = 0; i < scan.parts().size(); i++) {
      if (scan.parts().get(i).rowCount() > 0) {
        selects.add(select(scan.parts().get(i), columns, i));
      }
    }
    return unionAll(selects, withPositions(columns));
  }

  /** The columns of {@link #selectWithPositions}. */
  public static List<Column> withPositions(List<Column> columns) {
    return Stream.concat(columns.stream(), Stream.of(PART, POSITION)).toList();
  }

  private void learnFooters(Scan scan) {
    // All are asked for before any is awaited, so that remote files arrive side by side.
    List<FileOrigin.Hold> holds = new ArrayList<>();
    for (ScanPart part : scan.parts()) {
      if (part instanceof ParquetFile file) {
        FileOrigin.Hold hold = file.origin().hold();
        releases.add(hold::close);
        holds.add(hold);
      }
    }
    for (FileOrigin.Hold hold : holds) {
      connection.checkNotCancelled();
      hold.await();
    }
    parquet.learn(
        connection,
        scan.parts().stream()
            .filter(ParquetFile.class::isInstance)
            .map(part -> ((ParquetFile) part).path())
            .toList());
  }

  private String select(ScanPart part, List<Column> columns, @Nullable Integer index) {
    if (part instanceof ParquetFile file) {
      ParquetFiles.Read read =
          parquet.read(List.of(file.path()), file.origin().columns(columns)).get(0);
      return "SELECT "
          + read.columns()
          + positions(index, "f.file_row_number")
          + " FROM "
          + read.from()
          + " AS f"
          + liveRows(file);
    }
    BatchCopies.Copy copy = batchCopies.acquire((Batches) part);
    releases.add(() -> batchCopies.release(copy));
    return "SELECT " + copied(copy, columns) + positions(index, "rowid") + " FROM " + copy.table();
  }

  private String fetch(Fetched part, List<Column> columns) {
    BatchCopies.Copy copy = batchCopies.acquire(part, columns, connection::checkNotCancelled);
    releases.add(() -> batchCopies.release(copy));
    return (columns.isEmpty() ? "" : "SELECT " + copied(copy, columns)) + " FROM " + copy.table();
  }

  private static String copied(BatchCopies.Copy copy, List<Column> columns) {
    return columns.stream()
        .map(c -> DuckTypes.cast(copy.column(c), c.type()) + " AS " + Names.quote(c.name()))
        .collect(joining(", "));
  }

  private static String positions(@Nullable Integer part, String position) {
    return part == null
        ? ""
        : ", " + part + " AS " + PART.name() + ", " + position + " AS " + POSITION.name();
  }

  private String liveRows(ParquetFile file) {
    RoaringBitmap deleted = file.deleted();
    if (deleted.isEmpty()) {
      return "";
    }
    if (file.rowCount() <= LISTED_POSITIONS) {
      return " WHERE f.file_row_number IN "
          + list(RoaringBitmap.flip(deleted, 0L, file.fileRows()));
    }
    if (deleted.getLongCardinality() <= LISTED_POSITIONS / 16) {
      return " WHERE f.file_row_number NOT IN " + list(deleted);
    }
    Masks.Mask mask = masks.acquire(file);
    releases.add(() -> masks.release(mask));
    return " WHERE " + mask.isLive("f.file_row_number");
  }

  private static String list(RoaringBitmap positions) {
    return positions.stream().mapToObj(Integer::toString).collect(joining(", ", "(", ")"));
  }

  private static String unionAll(List<String> selects, List<Column> columns) {
    if (!selects.isEmpty()) {
      return String.join(" UNION ALL ", selects);
    }
    return columns.stream()
        .map(column -> DuckTypes.cast("NULL", column.type()) + " AS " + Names.quote(column.name()))
        .collect(joining(", ", "SELECT ", " WHERE false"));
  }

  @Override
  public void close() {
    releases.forEach(Runnable::run);
    releases.clear();
  }
}
