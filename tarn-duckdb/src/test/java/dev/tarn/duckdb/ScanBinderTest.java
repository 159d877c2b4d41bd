package dev.tarn.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.change.Operation;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.scan.ScanPart.Batches;
import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class ScanBinderTest {
  private static final List<Column> ID =
      List.of(Column.optional(1, "file_row_number", DataType.BIGINT));

  @TempDir Path folder;
  private DuckDb duck;
  private DuckConnection connection;
  private Path file;

  @BeforeEach
  void open() {
    duck = DuckDb.open(folder);
    connection = duck.connect();
    file = folder.resolve("it's [a]*=b.parquet");
    connection.execute(
        "COPY (SELECT i::INT AS id FROM range(1000) r(i)) TO "
            + Values.quote(file.toString())
            + " (FIELD_IDS {id: 1})");
  }

  @AfterEach
  void close() {
    connection.close();
    duck.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 100, 700, 990, 1000})
  void leavesOutExactlyTheDeletedPositions(int deletedCount) {
    List<Integer> positions = new ArrayList<>(IntStream.range(0, 1000).boxed().toList());
    Collections.shuffle(positions, new Random(deletedCount));
    RoaringBitmap deleted = new RoaringBitmap();
    positions.subList(0, deletedCount).forEach(deleted::add);

    Scan scan = new Scan(List.of(new ParquetFile(file, 1000, deleted)), 1);

    assertThat(read(scan, ID))
        .extracting(row -> ((Long) row.get(0)).intValue())
        .containsExactlyInAnyOrderElementsOf(positions.subList(deletedCount, 1000));
  }

  @Test
  void marksThatLieCloseTogetherApplyNowhereElse() {
    Random random = new Random(1);
    for (int span : new int[] {8, 9, 16, 17, 127, 128, 129, 255, 256, 257, 511, 512, 513}) {
      int first = random.nextInt(1000 - span);
      RoaringBitmap marked = RoaringBitmap.bitmapOf(first, first + span - 1);
      IntStream.range(first, first + span)
          .filter(row -> random.nextInt(4) > 0)
          .forEach(marked::add);
      RoaringBitmap others = RoaringBitmap.flip(marked, 0L, 1000L);

      assertThat(live(marked)).as("%d deleted from %d", span, first).isEqualTo(others);
      assertThat(live(others)).as("%d live from %d", span, first).isEqualTo(marked);
    }
  }

  private RoaringBitmap live(RoaringBitmap deleted) {
    Scan scan = new Scan(List.of(new ParquetFile(file, 1000, deleted)), 1);
    return RoaringBitmap.bitmapOf(
        read(scan, ID).stream().mapToInt(row -> ((Long) row.get(0)).intValue()).toArray());
  }

  @Test
  void everyTypeSurvivesArrowPartsAndDefaults() throws IOException {
    UUID uuid = UUID.fromString("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11");
    Map<String, Object> values = new LinkedHashMap<>();
    values.put("BOOLEAN", true);
    values.put("TINYINT", -128);
    values.put("SMALLINT", 300);
    values.put("INT", Integer.MIN_VALUE);
    values.put("BIGINT", Long.MIN_VALUE);
    values.put("FLOAT", Float.NaN);
    values.put("DOUBLE", 0.1);
    values.put("DECIMAL(4,1)", new BigDecimal("-12.5"));
    values.put("DECIMAL(38,2)", new BigDecimal("123456789012345678901234567890123456.78"));
    values.put("STRING", "it's zoë");
    values.put("BINARY", ByteBuffer.wrap(new byte[] {0, -1, 39}));
    values.put("DATE", -1);
    values.put("TIME", 86_399_999_999L);
    values.put("TIMESTAMP", -1L);
    values.put("TIMESTAMPTZ", 1_700_000_000_000_001L);
    values.put("UUID", uuid);
    values.put("JSON", "{\"a\": 1}");
    values.put("STRING[]", Arrays.asList("a, b", null, "NULL", "'"));
    values.put("UUID[][]", List.of(Arrays.asList(uuid, null), List.of()));
    values.put("TIMESTAMPTZ[]", List.of(5L));
    List<Column> columns = new ArrayList<>();
    values.forEach(
        (type, value) ->
            columns.add(new Column(columns.size() + 2, type, TypeNames.parse(type), true, value)));
    List<Object> expected = List.copyOf(values.values());

    ScanPart lacking = ParquetFile.only(file, 1000, RoaringBitmap.bitmapOf(7));
    assertThat(read(new Scan(List.of(lacking), 1), columns)).containsExactly(expected);
    Scan arrow = new Scan(List.of(batches(columns, expected)), 0);
    assertThat(read(arrow, columns)).containsExactly(expected);
    assertThat(read(arrow, columns)).containsExactly(expected);
  }

  @Test
  void aFileWithoutFieldIdsIsRefused() {
    Path plain = folder.resolve("plain.parquet");
    connection.execute("COPY (SELECT 1 AS id) TO " + Values.quote(plain.toString()));
    Scan scan = new Scan(List.of(new ParquetFile(plain, 1, new RoaringBitmap())), 1);

    assertThatThrownBy(() -> read(scan, ID)).hasMessageContaining("no Iceberg field ids");
  }

  @Test
  void positionsNameThePartAndTheRow() throws IOException {
    Scan scan =
        new Scan(
            List.of(
                batches(ID, List.of(42L)), ParquetFile.only(file, 1000, RoaringBitmap.bitmapOf(7))),
            1);
    try (ScanBinder scans = connection.scans()) {
      assertThat(read(scans.selectWithPositions(scan, ID), ScanBinder.withPositions(ID)))
          .containsExactlyInAnyOrder(List.of(42L, 0, 0L), List.of(7L, 1, 7L));
    }
  }

  private static Batches batches(List<Column> columns, List<Object> row) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ChangeBatch batch =
            new ChangeBatchBuilder(new TableSchema(columns, List.of()))
                .add(Operation.INSERT, row.toArray())
                .build();
        var writer = new ArrowStreamWriter(new VectorSchemaRoot(batch.vectors()), null, bytes)) {
      writer.writeBatch();
    }
    return new Batches(
        1,
        new Object(),
        () ->
            new ArrowStreamReader(
                new ByteArrayInputStream(bytes.toByteArray()), Vectors.allocator()));
  }

  private List<List<Object>> read(Scan scan, List<Column> columns) {
    try (ScanBinder scans = connection.scans()) {
      return read(scans.select(scan, columns), columns);
    }
  }

  private List<List<Object>> read(String sql, List<Column> columns) {
    List<List<Object>> rows = new ArrayList<>();
    try (ColumnBatches batches = connection.batches(sql, columns)) {
      for (var batch = batches.next(); batch != null; batch = batches.next()) {
        for (int row = 0; row < batch.get(0).getValueCount(); row++) {
          List<Object> values = new ArrayList<>();
          for (int i = 0; i < columns.size(); i++) {
            values.add(Vectors.get(columns.get(i).type(), batch.get(i), row));
          }
          rows.add(values);
        }
        batch.forEach(FieldVector::close);
      }
    }
    return rows;
  }
}
