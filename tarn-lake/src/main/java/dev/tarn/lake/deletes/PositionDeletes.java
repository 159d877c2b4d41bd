package dev.tarn.lake.deletes;

import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.lake.parquet.ParquetWriter;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.LongCells;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.rows.ScanReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** The content of position delete files. */
public final class PositionDeletes {
  public static final List<NestedField> FIELDS =
      List.of(MetadataColumns.DELETE_FILE_PATH, MetadataColumns.DELETE_FILE_POS);

  private static final Column LOCATION =
      Column.required(FIELDS.get(0).fieldId(), "file_path", DataType.STRING);
  private static final Column POSITION =
      Column.required(FIELDS.get(1).fieldId(), "pos", DataType.BIGINT);

  private static final int GROUP_ROWS = 65_536;

  private PositionDeletes() {}

  /** Adds some positions of one data file to a delete file. */
  public static void write(ParquetWriter file, String dataFile, RoaringBitmap positions) {
    Cells location = Cells.create(DataType.STRING);
    location.add(dataFile);
    for (IntIterator each = positions.getIntIterator(); each.hasNext(); ) {
      Rows rows = Rows.create(List.of(LOCATION, POSITION));
      Cells locations = rows.of(LOCATION);
      LongCells numbers = (LongCells) rows.of(POSITION);
      while (each.hasNext() && numbers.size() < GROUP_ROWS) {
        locations.add(location, 0);
        numbers.addLong(each.next());
      }
      file.write(rows, rows.all());
    }
  }

  /** For each file, its positions by the location of their data file. */
  static List<Map<String, RoaringBitmap>> read(ScanReader reader, List<ParquetFile> files) {
    List<Map<String, RoaringBitmap>> contents = new ArrayList<>();
    files.forEach(unused -> contents.add(new HashMap<>()));
    reader.read(
        files,
        List.of(LOCATION, POSITION),
        chunk -> {
          Cells locations = chunk.rows().of(LOCATION);
          LongCells numbers = (LongCells) chunk.rows().of(POSITION);
          RoaringBitmap positions = new RoaringBitmap();
          for (int row = 0; row < numbers.size(); row++) {
            if (row == 0
                || chunk.part(row) != chunk.part(row - 1)
                || locations.compare(row, row - 1) != 0) {
              positions =
                  contents
                      .get(chunk.part(row))
                      .computeIfAbsent((String) locations.get(row), unused -> new RoaringBitmap());
            }
            positions.add(Math.toIntExact(numbers.at(row)));
          }
        });
    return contents;
  }
}
