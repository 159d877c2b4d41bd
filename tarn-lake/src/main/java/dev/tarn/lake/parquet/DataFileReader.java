package dev.tarn.lake.parquet;

import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.core.table.Column;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.rows.ScanReader;
import dev.tarn.lake.rows.ScanReader.Chunk;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;

/** Reads whole data files into rows: Tarn's own directly, and any others through DuckDB. */
public final class DataFileReader {
  private final ScanReader general;
  private final List<Column> columns;
  private final List<NestedField> fields;

  /** {@code schema} has the columns in Iceberg's terms. */
  public DataFileReader(ScanReader general, Schema schema, List<Column> columns) {
    this.general = general;
    this.columns = columns;
    this.fields = columns.stream().map(column -> schema.findField(column.id())).toList();
  }

  /**
   * Hands over the live rows in chunks, in no order.
   *
   * @param isFull whether the rows gathered so far make a chunk
   */
  public void read(List<ParquetFile> files, Predicate<Rows> isFull, Consumer<Chunk> consumer) {
    List<Integer> others = new ArrayList<>();
    Chunk chunk = Chunk.empty(columns);
    for (int part = 0; part < files.size(); part++) {
      ParquetFile file = files.get(part);
      RowPicker picker = picker(file).orElse(null);
      if (picker == null) {
        others.add(part);
        continue;
      }
      for (RowPicker.Group group : picker.groups()) {
        int[] positions = group.live(file);
        picker.pick(positions, chunk.rows());
        chunk.addPlaces(part, positions);
        if (chunk.rows().size() > 0 && isFull.test(chunk.rows())) {
          consumer.accept(chunk);
          chunk = Chunk.empty(columns);
        }
      }
    }
    if (chunk.rows().size() > 0) {
      consumer.accept(chunk);
    }
    general.read(
        others.stream().map(files::get).toList(),
        columns,
        "",
        isFull,
        read -> consumer.accept(read.renumbered(others)));
  }

  /** Empty for a file that is left to DuckDB, which gets remote files side by side. */
  public Optional<RowPicker> picker(ParquetFile file) {
    return RowPicker.open(file, fields);
  }
}
