package dev.tarn.duckdb;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.scan.ScanPart.Batches;
import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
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

  private final Masks masks;
  private final BatchCopies batchCopies;
  private final List<Runnable> releases = new ArrayList<>();

  ScanBinder(Masks masks, BatchCopies batchCopies) {
    this.masks = masks;
    this.batchCopies = batchCopies;
  }

  /** A query for the scan's rows. Equal text from one connection means equal rows. */
  public String select(Scan scan, List<Column> columns) {
    List<String> selects = new ArrayList<>();
    List<Path> wholeFiles = new ArrayList<>();
    for (ScanPart part : scan.parts()) {
      if (part instanceof ParquetFile file && file.deleted().isEmpty()) {
        wholeFiles.add(file.path());
      } else if (part.rowCount() > 0) {
        selects.add(select(part, columns, null));
      }
    }
    if (!wholeFiles.isEmpty()) {
      selects.add(0, "SELECT " + fields(columns) + " FROM " + readParquet(wholeFiles, columns));
    }
    return unionAll(selects, columns);
  }

  /** A query for the given columns, then {@link #PART} and {@link #POSITION}. */
  public String selectWithPositions(Scan scan, List<Column> columns) {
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

  private String select(ScanPart part, List<Column> columns, @Nullable Integer index) {
    if (part instanceof ParquetFile file) {
      return "SELECT "
          + fields(columns)
          + positions(index, "file_row_number")
          + " FROM "
          + readParquet(List.of(file.path()), columns)
          + liveRows(file);
    }
    BatchCopies.Copy copy = batchCopies.acquire((Batches) part);
    releases.add(() -> batchCopies.release(copy));
    return "SELECT "
        + columns.stream()
            .map(c -> DuckTypes.cast(copy.column(c), c.type()) + " AS " + Names.quote(c.name()))
            .collect(joining(", "))
        + positions(index, "rowid")
        + " FROM "
        + copy.table();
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
      return " WHERE file_row_number IN " + list(RoaringBitmap.flip(deleted, 0L, file.fileRows()));
    }
    if (deleted.getLongCardinality() <= LISTED_POSITIONS / 16) {
      return " WHERE file_row_number NOT IN " + list(deleted);
    }
    Masks.Mask mask = masks.acquire(file);
    releases.add(() -> masks.release(mask));
    String live = "get_bit(getvariable('" + mask.variable() + "'), file_row_number::INT) = 0";
    if (file.rowCount() > file.fileRows() / 2) {
      return " WHERE " + live;
    }
    RoaringBitmap kept = RoaringBitmap.flip(deleted, 0L, file.fileRows());
    return " WHERE file_row_number BETWEEN "
        + kept.first()
        + " AND "
        + kept.last()
        + " AND "
        + live;
  }

  private static String list(RoaringBitmap positions) {
    return positions.stream().mapToObj(Integer::toString).collect(joining(", ", "(", ")"));
  }

  // Fields are read as c1, c2... so that no user's column can hide file_row_number.
  private static String fields(List<Column> columns) {
    return columns.stream()
        .map(column -> "c" + column.id() + " AS " + Names.quote(column.name()))
        .collect(joining(", "));
  }

  private static String readParquet(List<Path> files, List<Column> columns) {
    // Without can_have_nan, DuckDB skips row groups by a maximum that leaves NaN out.
    return "read_parquet("
        + files.stream().map(ScanBinder::literalPath).collect(joining(", ", "[", "]"))
        + ", schema = "
        + columns.stream().map(ScanBinder::fieldSchema).collect(joining(", ", "MAP {", "}"))
        + ", hive_partitioning = false, can_have_nan = true)";
  }

  private static String fieldSchema(Column column) {
    String fallback =
        column.defaultValue() == null
            ? "NULL"
            : "CAST(" + DuckTypes.constant(column.type(), column.defaultValue()) + " AS VARCHAR)";
    return String.format(
        Locale.ROOT,
        "%d: {name: 'c%d', type: '%s', default_value: %s}",
        column.id(),
        column.id(),
        DuckTypes.name(column.type()),
        fallback);
  }

  // DuckDB reads every path as a glob.
  private static String literalPath(Path path) {
    return Values.quote(path.toAbsolutePath().toString().replaceAll("[*?\\[]", "[$0]"));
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
