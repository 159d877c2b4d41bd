package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.Operation;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.lake.parquet.ParquetWriter;
import dev.tarn.lake.parquet.RowPicker;
import dev.tarn.lake.rows.Rows;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.roaringbitmap.RoaringBitmap;

class RowPickerTest {
  private static final Column NUMBER = Column.optional(1, "v", DataType.INT);
  private static final Column TEXT = Column.optional(1, "v", DataType.STRING);
  private static final NestedField INT = NestedField.optional(1, "v", Types.IntegerType.get());
  private static final NestedField STRING = NestedField.optional(1, "v", Types.StringType.get());

  private final Random random = new Random(1);

  private int writtenRows;

  @TempDir Path folder;

  @ParameterizedTest(name = "{0}")
  @MethodSource("dev.tarn.lake.TypesTest#types")
  void everyTypeIsPickedAndSurvivesAPartialUpdate(DataType type, List<Object> values) {
    try (TestWarehouse warehouse = new TestWarehouse(folder.resolve("warehouse"))) {
      Column column = Column.optional(2, "v", type);
      TableSchema schema =
          new TableSchema(List.of(Column.required(1, "id", DataType.INT), column), List.of("id"));
      warehouse.create(TableDefinition.of(schema, Map.of("bucket.num", "2")));
      IntFunction<Object> value = id -> id % 7 == 3 ? null : values.get(id % values.size());
      List<List<Object>> rows =
          IntStream.range(0, 300).mapToObj(id -> row(id, value.apply(id))).toList();
      warehouse.commit(Operation.INSERT, rows);
      warehouse.commit(
          Operation.UPDATE, IntStream.range(0, 150).mapToObj(id -> row(2 * id)).toList());
      warehouse.assertBothRead(rows);

      if (type.kind() != DataType.Kind.LIST) {
        NestedField field =
            ((LakeTable) warehouse.table())
                .editor()
                .loader()
                .latest()
                .shape()
                .storedFields()
                .get(1);
        // Too few for a dictionary, then many; with and without nulls; and only nulls.
        assertPicks(column, field, values.size(), values::get);
        assertPicks(column, field, 5, value);
        assertPicks(column, field, 300, value);
        assertPicks(column, field.asRequired(), 300, id -> values.get(id % values.size()));
        assertPicks(column, field, 20, id -> null);
      }
    }
  }

  @Test
  void picksAcrossRowGroupsAndDictionariesOfEveryWidth() {
    for (int distinct = 1; distinct < 10_000; distinct *= 2) {
      int modulus = distinct + 1;
      assertPicks(NUMBER, INT, 20 * modulus, id -> id % 11 == 0 ? null : id % modulus);
    }
    assertPicks(TEXT, STRING, 130_000, id -> id % 13 == 0 ? null : "row " + id);
  }

  @Test
  void aDictionaryTellsApartValuesThatDifferOnlyInPadding() {
    List<String> values =
        List.of(
            "", "\0", "a", "a\0", "a\0\0\0\0\0\0\0", "a\0\0\0\0\0\0\0\0", "abcdefgh1", "abcdefgh2");
    assertPicks(TEXT, STRING, 2000, id -> values.get(id % values.size()));
  }

  @Test
  void followsARenameAndLeavesOtherChangesToAGeneralReader() throws IOException {
    Path file = write(NUMBER, INT, 3, id -> 10 * id);
    int[] last = {2};
    NestedField renamed = NestedField.optional(1, "w", INT.type());
    assertThat(pick(file, NUMBER, renamed, last)).contains(List.of(20));

    NestedField widened = NestedField.optional(1, "v", Types.LongType.get());
    assertThat(pick(file, Column.optional(1, "v", DataType.BIGINT), widened, last)).isEmpty();
    NestedField addedAgain = NestedField.optional(2, "v", INT.type());
    assertThat(pick(file, Column.optional(2, "v", DataType.INT), addedAgain, last)).isEmpty();
    assertThat(pick(file, NUMBER, INT, new int[] {2, 3})).isEmpty();

    String bytes = Files.readString(file, StandardCharsets.ISO_8859_1);
    Files.writeString(file, bytes.replace("tarn", "else"), StandardCharsets.ISO_8859_1);
    assertThat(pick(file, NUMBER, INT, last)).isEmpty();
  }

  @Test
  void damageNeverYieldsOtherValues() throws IOException {
    Path file = write(TEXT, STRING, 200, id -> id % 5 == 0 ? null : "kind " + id % 3);
    int[] positions = {0, 1, 8, 199};
    List<Object> expected = pick(file, TEXT, STRING, positions).orElseThrow();
    byte[] intact = Files.readAllBytes(file);
    int refused = 0;
    for (int at = 0; at < intact.length; at++) {
      for (int bit : new int[] {1, 2, 16, 128}) {
        byte[] damaged = intact.clone();
        damaged[at] ^= (byte) bit;
        Optional<List<Object>> picked = pick(Files.write(file, damaged), TEXT, STRING, positions);
        assertThat(picked.orElse(expected)).as("byte %d, bit %d", at, bit).isEqualTo(expected);
        refused += picked.isEmpty() ? 1 : 0;
      }
      assertThat(pick(Files.write(file, Arrays.copyOf(intact, at)), TEXT, STRING, positions))
          .isEmpty();
    }
    assertThat(refused).isGreaterThan(intact.length);
  }

  private void assertPicks(Column column, NestedField field, int count, IntFunction<Object> value) {
    Path file = write(column, field, count, value);
    int[] all = IntStream.range(0, count).toArray();
    int[] some = Arrays.stream(all).filter(unused -> random.nextInt(9) == 0).toArray();
    for (int[] positions : List.of(all, some, new int[] {count - 1})) {
      assertThat(pick(file, column, field, positions))
          .contains(Arrays.stream(positions).mapToObj(value).toList());
    }
  }

  private Path write(Column column, NestedField field, int count, IntFunction<Object> value) {
    Rows rows = Rows.create(List.of(column));
    IntStream.range(0, count).forEach(id -> rows.cells().get(0).add(value.apply(id)));
    Path file = folder.resolve("rows.parquet");
    ParquetWriter writer = new ParquetWriter(file, List.of(field));
    writer.write(rows, rows.all());
    writer.finish();
    writtenRows = count;
    return file;
  }

  private Optional<List<Object>> pick(
      Path file, Column column, NestedField field, int[] positions) {
    Rows rows = Rows.create(List.of(column));
    try {
      return RowPicker.open(new ParquetFile(file, writtenRows, new RoaringBitmap()), List.of(field))
          .map(
              picker -> {
                picker.pick(positions, rows);
                return Arrays.stream(rows.all()).mapToObj(rows.cells().get(0)::get).toList();
              });
    } catch (TarnException e) {
      assertThat(e).hasMessageContaining("is damaged");
      return Optional.empty();
    }
  }
}
