package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.assertSameRows;
import static dev.tarn.lake.TestWarehouse.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.Operation;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Vectors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ScatteredRowsTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "{0}")
  @MethodSource("dev.tarn.lake.TypesTest#types")
  void deletedValuesOfEveryTypeAreGathered(DataType type, List<Object> values) {
    IntFunction<Object> value = id -> id % 7 == 3 ? null : values.get(id % values.size());
    assertGathered(type, 1, 600, value, id -> id % 23 == 0, type.kind() != DataType.Kind.LIST);
  }

  @Test
  void aPassGoesOnThroughManyFiles() {
    assertGathered(DataType.INT, 100, 20_000, id -> id, id -> id % 101 == 0, true);
  }

  @Test
  void rowGroupsAreCountedFromTheStartOfTheirFile() {
    assertGathered(DataType.INT, 1, 260_000, id -> id, id -> id > 130_000 && id % 997 == 0, true);
  }

  @Test
  void rowsThatLieCloseTogetherAreLeftToTheQuery() {
    assertGathered(DataType.INT, 1, 260_000, id -> id, id -> id < 20_000, false);
  }

  private void assertGathered(
      DataType type,
      int buckets,
      int rows,
      IntFunction<Object> value,
      IntPredicate isDeleted,
      boolean isFetched) {
    try (TestWarehouse warehouse = new TestWarehouse(folder, 100, 1 << 26)) {
      Column column = Column.optional(2, "v", type);
      TableSchema schema =
          new TableSchema(List.of(Column.required(1, "id", DataType.INT), column), List.of("id"));
      warehouse.create(TableDefinition.of(schema, Map.of("bucket.num", String.valueOf(buckets))));
      long loaded =
          warehouse.commit(
              Operation.INSERT,
              IntStream.range(0, rows).mapToObj(id -> row(id, value.apply(id))).toList());
      List<Integer> deleted = IntStream.range(0, rows).filter(isDeleted).boxed().toList();
      warehouse.commit(Operation.DELETE, deleted.stream().map(id -> row(id)).toList());

      try (TableVersion version = warehouse.table().current()) {
        Scan scan =
            version.gather(version.changesSince(loaded).orElseThrow().removed(), List.of(column));
        assertThat(scan.rowCount()).isEqualTo(deleted.size());
        assertThat(scan.fileCount()).isEqualTo(isFetched ? 0 : buckets);
        assertSameRows(
            isFetched
                ? fetch((ScanPart.Fetched) scan.parts().get(0), column)
                : TestWarehouse.read(scan, List.of(column)),
            deleted.stream().map(id -> row(new Object[] {value.apply(id)})).toList());
      }
    }
  }

  private static List<List<Object>> fetch(ScanPart.Fetched part, Column column) {
    List<List<Object>> rows = new ArrayList<>();
    try (ScanPart.Fetched.Pass pass = part.open(List.of(column))) {
      for (List<FieldVector> vectors = pass.next(); vectors != null; vectors = pass.next()) {
        try (FieldVector vector = vectors.get(0)) {
          for (int i = 0; i < vector.getValueCount(); i++) {
            rows.add(row(new Object[] {Vectors.get(column.type(), vector, i)}));
          }
        }
      }
    }
    return rows;
  }
}
