package dev.tarn.lake.parquet;

import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.core.table.Column;
import dev.tarn.lake.io.Workers;
import dev.tarn.lake.rows.Rows;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.arrow.vector.FieldVector;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Rows that lie thinly spread over data files, as one part of a scan. Updates and deletes leave the
 * old rows so. A query would decode every row around them, and test each against a mask.
 */
public final class ScatteredRows implements ScanPart.Fetched {
  // With fewer rows around each, copying them into the query costs more than it saves.
  private static final int MIN_SPREAD = 16;
  // Bounds the heap that a pass takes, and how long it goes without looking for a cancellation.
  private static final int GROUPS_AT_A_TIME = 16 * Runtime.getRuntime().availableProcessors();

  private final List<ParquetFile> files;
  private final List<Pick> picks;
  private final List<Column> columns;

  /** A row group that holds some of the rows. */
  private record Pick(ParquetFile file, RowPicker picker, RowPicker.Group group) {}

  private ScatteredRows(List<ParquetFile> files, List<Pick> picks, List<Column> columns) {
    this.files = files;
    this.picks = picks;
    this.columns = columns;
  }

  /**
   * The scan with one such part in place of the files that it reads little of.
   *
   * @param schema has the columns in Iceberg's terms
   * @param columns all that will be read
   */
  public static Scan gather(Scan scan, Schema schema, List<Column> columns) {
    List<NestedField> fields = columns.stream().map(c -> schema.findField(c.id())).toList();
    List<ScanPart> parts = new ArrayList<>();
    List<ParquetFile> files = new ArrayList<>();
    List<Pick> picks = new ArrayList<>();
    for (ScanPart part : scan.parts()) {
      if (!columns.isEmpty()
          && part instanceof ParquetFile file
          && picks.addAll(of(file, fields))) {
        files.add(file);
      } else {
        parts.add(part);
      }
    }
    if (!files.isEmpty()) {
      parts.add(new ScatteredRows(files, picks, columns));
    }
    return new Scan(parts, scan.totalFiles());
  }

  /** Empty if the file is better left to the query. */
  private static List<Pick> of(ParquetFile file, List<NestedField> fields) {
    long spread = file.rowCount() * MIN_SPREAD;
    RowPicker picker = spread > file.fileRows() ? null : RowPicker.open(file, fields).orElse(null);
    if (picker == null) {
      return List.of();
    }
    List<Pick> picks =
        picker.groups().stream()
            .filter(group -> !file.deleted().contains(group.start(), group.end()))
            .map(group -> new Pick(file, picker, group))
            .toList();
    return spread > picks.stream().mapToLong(pick -> pick.group.size()).sum() ? List.of() : picks;
  }

  @Override
  public long rowCount() {
    return files.stream().mapToLong(ParquetFile::rowCount).sum();
  }

  @Override
  public Object identity() {
    return files;
  }

  @Override
  public boolean recurs() {
    return false;
  }

  @Override
  public Pass open(List<Column> wanted) {
    return new Pass() {
      private final Iterator<Pick> left = picks.iterator();
      private final Queue<Rows> ready = new ConcurrentLinkedQueue<>();

      @Override
      public @Nullable List<FieldVector> next() {
        if (ready.isEmpty()) {
          List<Pick> some = new ArrayList<>();
          while (left.hasNext() && some.size() < GROUPS_AT_A_TIME) {
            some.add(left.next());
          }
          Workers.forEach(some, pick -> ready.add(read(pick).project(wanted)));
        }
        Rows rows = ready.poll();
        return rows == null ? null : rows.toVectors();
      }

      @Override
      public void close() {}
    };
  }

  private Rows read(Pick pick) {
    Rows rows = Rows.create(columns);
    pick.picker.pick(pick.group.live(pick.file), rows);
    return rows;
  }
}
