package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.numbered;
import static dev.tarn.lake.TestWarehouse.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.change.Operation;
import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.parquet.ParquetWriter;
import dev.tarn.lake.parquet.RowPicker;
import dev.tarn.lake.rows.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.roaringbitmap.RoaringBitmap;

/** Compaction takes large row groups over as they are encoded. */
class RowGroupCopyTest {
  private static final int LARGE = 41_000;

  @TempDir Path folder;

  @Test
  void copiedAndEncodedRowsShareAFileThatTheIndexFollows() throws IOException {
    try (TestWarehouse warehouse = open()) {
      List<List<Object>> rows = new ArrayList<>(load(warehouse, "id INT key; v STRING"));
      warehouse.commit(Operation.INSERT, numbered(-300, 0, "small"));
      warehouse.commit(Operation.INSERT, numbered(-600, -300, null));
      rows.addAll(numbered(-300, 0, "small"));
      rows.addAll(numbered(-600, -300, null));
      warehouse.alter(new Alteration.RenameColumn("v", "renamed"));
      warehouse.maintain(new Maintenance.Optimize());

      try (OtherEngine iceberg = new OtherEngine(warehouse);
          CloseableIterable<FileScanTask> files = iceberg.table.newScan().planFiles()) {
        // Encoded anew, they would be one row group.
        assertThat(files)
            .map(FileScanTask::file)
            .map(DataFile::splitOffsets)
            .map(List::size)
            .containsExactly(3);
      }
      for (int id : new int[] {0, LARGE - 1, LARGE, 2 * LARGE - 1}) {
        warehouse.commit(Operation.UPDATE, id, "changed");
        rows.set(id, row(id, "changed"));
      }
      warehouse.assertBothRead(rows);
    }
  }

  @Test
  void aLogTableKeepsItsRows() {
    try (TestWarehouse warehouse = open()) {
      List<List<Object>> rows = load(warehouse, "id INT; v STRING");
      warehouse.maintain(new Maintenance.Optimize());
      assertThat(warehouse.files(StoredFile.Content.DATA)).hasSize(1);
      warehouse.assertBothRead(rows);
    }
  }

  @Test
  void damageIsNotCopied() throws IOException {
    try (TestWarehouse warehouse = open()) {
      List<List<Object>> rows = load(warehouse, "id INT; v STRING");
      Path file = Disk.list(warehouse.folder("data")).get(0);
      byte[] intact = Files.readAllBytes(file);
      byte[] damaged = intact.clone();
      damaged[intact.length / 3] ^= 1;
      Files.write(file, damaged);
      assertThatThrownBy(() -> warehouse.maintain(new Maintenance.Optimize()))
          .hasMessageContaining(file + " is damaged");
      assertThat(Disk.list(warehouse.folder("data"))).hasSize(2);
      Files.write(file, intact);
      warehouse.assertBothRead(rows);
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("dev.tarn.lake.TypesTest#types")
  void aCopyHasTheSameBytesAndBounds(DataType type, List<Object> values) throws IOException {
    Column column = Column.optional(1, "v", type);
    List<NestedField> fields = fields(column);
    int copied = 0;
    for (Object value : values) {
      Rows rows = Rows.create(List.of(column));
      IntStream.range(0, LARGE)
          .forEach(
              i -> rows.cells().get(0).add(i % 3 == 0 ? null : i % 3 == 1 ? value : values.get(0)));
      Path source = folder.resolve("source.parquet");
      ParquetWriter encoded = new ParquetWriter(source, fields);
      encoded.write(rows, rows.all());
      encoded.write(rows, IntStream.range(0, LARGE).map(unused -> 0).toArray());
      encoded.finish();
      RowPicker picker =
          RowPicker.open(new ParquetFile(source, 2 * LARGE, new RoaringBitmap()), fields)
              .filter(ParquetWriter::canCopy)
              .orElse(null);
      if (picker != null) {
        Path target = folder.resolve("target.parquet");
        ParquetWriter copy = new ParquetWriter(target, fields);
        copy.copy(picker, List.of(column));
        copy.finish();
        assertThat(Files.mismatch(source, target)).isEqualTo(-1);
        assertThat(copy.metrics())
            .usingRecursiveComparison()
            .ignoringFields("lowerBounds", "upperBounds")
            .isEqualTo(encoded.metrics());
        assertThat(copy.metrics().lowerBounds()).isEqualTo(encoded.metrics().lowerBounds());
        assertThat(copy.metrics().upperBounds()).isEqualTo(encoded.metrics().upperBounds());
        copied++;
      }
    }
    // Just NaN and the very long values have no statistics.
    int undescribed =
        switch (type.kind()) {
          case FLOAT, DOUBLE, STRING, BINARY -> 1;
          case LIST -> values.size();
          default -> 0;
        };
    assertThat(copied).isEqualTo(values.size() - undescribed);
  }

  private List<NestedField> fields(Column column) {
    try (TestWarehouse warehouse = open()) {
      warehouse.create(
          TableDefinition.of(new TableSchema(List.of(column), List.of("v")), Map.of()));
      return ((LakeTable) warehouse.table())
          .editor()
          .loader()
          .latest()
          .shape()
          .storedFields()
          .subList(0, 1);
    }
  }

  private TestWarehouse open() {
    return new TestWarehouse(folder.resolve("warehouse"), 100, 1 << 26);
  }

  private static List<List<Object>> load(TestWarehouse warehouse, String columns) {
    warehouse.create(columns, "bucket.num", "1");
    List<List<Object>> rows =
        IntStream.range(0, 2 * LARGE)
            .mapToObj(id -> row(id, id % 7 == 0 ? null : "kind " + id % 5))
            .toList();
    warehouse.commit(Operation.INSERT, rows.subList(0, LARGE));
    warehouse.commit(Operation.INSERT, rows.subList(LARGE, rows.size()));
    return rows;
  }
}
