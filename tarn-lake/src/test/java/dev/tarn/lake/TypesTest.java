package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.assertSameRows;
import static dev.tarn.lake.TestWarehouse.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.Operation;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.Partitioning.PartitionField;
import dev.tarn.core.table.Partitioning.Transform;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import dev.tarn.core.type.Values;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TypesTest {
  private static final String LONG_TEXT = "\uD83D\uDE00é".repeat(400);

  @TempDir Path folder;

  static Stream<Arguments> types() {
    return Stream.of(
        type("BOOLEAN", true, false),
        type("TINYINT", -128, 127, 0),
        type("SMALLINT", -32768, 32767),
        type("INT", Integer.MIN_VALUE, Integer.MAX_VALUE, 0),
        type("BIGINT", Long.MIN_VALUE, Long.MAX_VALUE, 0L),
        type("FLOAT", 0.1f, Float.NaN, -0.0f, Float.NEGATIVE_INFINITY, Float.MIN_VALUE),
        type("DOUBLE", 0.1, Double.NaN, -0.0, Double.POSITIVE_INFINITY, -Double.MAX_VALUE),
        decimal("DECIMAL(9,2)", "-9999999.99", "14.20"),
        decimal("DECIMAL(18,0)", "999999999999999999", "-1"),
        decimal("DECIMAL(19,4)", "-999999999999999.9999", "0.0001"),
        decimal(
            "DECIMAL(38,10)", "-1.0000000000", "9999999999999999999999999999.9999999999", "0E-10"),
        type("STRING", "it's a/b=c", "", "a\0b", LONG_TEXT, "\uffff"),
        type("JSON", "{\"a\": [1]}", "null"),
        type(
            "BINARY",
            bytes(0, -1, 39),
            bytes(),
            bytes(-1),
            ByteBuffer.wrap(Values.bytes(LONG_TEXT))),
        type("DATE", -719162, 20000, -1),
        type("TIME", 86_399_999_999L, 0L),
        type("TIMESTAMP(3)", -1000L, 1_700_000_000_123_000L),
        type("TIMESTAMPTZ", -1L, 1_700_000_000_123_456L),
        type("UUID", new UUID(-1, 5), new UUID(1, -5), new UUID(0, 0)),
        type("SMALLINT[]", row(1, null, 3), row(), row((Object) null)),
        type("STRING[][]", row(row("a", null), null, row()), row(), row(row("b"))),
        type("UUID[]", row(new UUID(-1, 5), null), row()),
        type("BOOLEAN[]", row(true, null, false), row()),
        type("DECIMAL(30,1)[]", row(new BigDecimal("-1.5"), null), row()));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("types")
  void valuesSurviveTheLogFilesAndCompaction(DataType type, List<Object> values) {
    try (TestWarehouse warehouse = new TestWarehouse(folder)) {
      Column column = new Column(2, "v", type, true, values.get(0));
      TableSchema schema =
          new TableSchema(List.of(Column.required(1, "id", DataType.INT), column), List.of("id"));
      warehouse.create(TableDefinition.of(schema, Map.of("bucket.num", "1")));
      List<List<Object>> rows = new ArrayList<>();
      for (int id = 0; id < 300; id++) {
        int at = id % (values.size() + 1);
        rows.add(row(id, at == values.size() ? null : values.get(at)));
      }
      // The first commit is too small for a dictionary, and the second too large for the log.
      warehouse.commit(Operation.INSERT, rows.subList(0, values.size() + 1));
      assertSameRows(warehouse.rows(), rows.subList(0, values.size() + 1));
      warehouse.commit(Operation.INSERT, rows.subList(values.size() + 1, rows.size()));
      warehouse.assertBothRead(rows);

      warehouse.reopen();
      assertThat(warehouse.table().definition().schema()).isEqualTo(schema);
      warehouse.commit(Operation.INSERT, -1);
      warehouse.commit(Operation.UPDATE, 1);
      rows.add(row(-1, values.get(0)));
      warehouse.maintain(new Maintenance.Optimize());
      warehouse.assertBothRead(rows);
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("types")
  void everyTypeServesAsKeyBucketAndPartition(DataType type, List<Object> values) {
    try (TestWarehouse warehouse = new TestWarehouse(folder)) {
      boolean list = type.kind() == DataType.Kind.LIST;
      List<Column> columns = List.of(Column.optional(1, "k", type), Column.optional(2, "p", type));
      List<PartitionField> fields =
          list ? List.of() : List.of(new PartitionField(Transform.IDENTITY, "p", 0));
      warehouse.create(
          new TableDefinition(
              new TableSchema(columns, List.of("k")),
              new Partitioning(List.of(), null, fields),
              Storage.ICEBERG,
              Map.of()));
      List<List<Object>> rows = new ArrayList<>(List.of(row(null, null)));
      values.forEach(value -> rows.add(row(value, value)));
      warehouse.commit(Operation.INSERT, rows);
      warehouse.reopen();

      try (TableVersion version = warehouse.table().current()) {
        for (Object value : list ? List.of() : values) {
          Scan scan =
              version.scan(new Filter.Compare(columns.get(0), Filter.Comparison.EQUAL, value));
          assertThat(TestWarehouse.read(scan, columns)).contains(row(value, value));
        }
      }
      warehouse.commit(Operation.UPDATE, rows);
      warehouse.assertBothRead(rows);
    }
  }

  @Test
  void zerosAreOneKeyAndSoAreNaNs() {
    try (TestWarehouse warehouse = new TestWarehouse(folder)) {
      warehouse.create("k DOUBLE key; v INT");
      warehouse.commit(Operation.INSERT, List.of(row(0.0, 1), row(Double.NaN, 1)));
      warehouse.commit(
          Operation.UPDATE, List.of(row(-0.0, 2), row(Double.longBitsToDouble(-1), 2)));
      warehouse.assertBothRead(List.of(row(-0.0, 2), row(Double.NaN, 2)));
    }
  }

  @Test
  void largeFilesSpanRowGroups() {
    try (TestWarehouse warehouse = new TestWarehouse(folder, 100, 1 << 26)) {
      warehouse.create("id INT key; few INT; text STRING", "bucket.num", "1");
      List<List<Object>> rows =
          IntStream.range(0, 130_000)
              .mapToObj(id -> row(id, id % 7 == 0 ? null : id % 777, "n" + id))
              .toList();
      warehouse.commit(Operation.INSERT, rows);
      warehouse.commit(Operation.DELETE, 129_999);
      warehouse.assertBothRead(rows.subList(0, 129_999));
    }
  }

  private static Arguments type(String name, Object... values) {
    return Arguments.of(TypeNames.parse(name), List.of(values));
  }

  private static Arguments decimal(String name, String... values) {
    return type(name, Arrays.stream(values).map(BigDecimal::new).toArray());
  }

  private static ByteBuffer bytes(int... values) {
    ByteBuffer bytes = ByteBuffer.allocate(values.length);
    Arrays.stream(values).forEach(value -> bytes.put((byte) value));
    return bytes.flip();
  }
}
