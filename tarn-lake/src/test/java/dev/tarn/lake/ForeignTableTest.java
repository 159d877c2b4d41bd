package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.assertSameRows;
import static dev.tarn.lake.TestWarehouse.numbered;
import static dev.tarn.lake.TestWarehouse.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that Iceberg's own writers made, held to what Iceberg's own reader says of them. */
class ForeignTableTest extends StoreTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "id", Types.IntegerType.get()), optional(2, "v", Types.StringType.get()));

  private OtherEngine other;

  @AfterEach
  void closeOther() {
    other.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void rowsAndChangesFollowRandomCommits(int format) throws IOException {
    create(SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("v").build(), format);
    Random random = new Random(format);
    Map<Long, List<List<Object>>> seen = new HashMap<>(Map.of(0L, List.of()));
    for (int step = 0; step < 14; step++) {
      if (step == 9 && format > 1) {
        other.table.updateSpec().removeField("v").commit();
      }
      commitAtRandom(random, format);
      List<List<Object>> expected = other.rows();
      try (TableVersion version = warehouse.table().current()) {
        assertSameRows(TestWarehouse.rows(version), expected);
        long earlier = List.copyOf(seen.keySet()).get(random.nextInt(seen.size()));
        Changes changes = version.changesSince(earlier).orElseThrow();
        assertSameRows(
            concat(seen.get(earlier), read(changes.added())),
            concat(expected, read(changes.removed())));
        seen.put(version.number(), expected);
      }
    }
    seen.forEach(
        (number, rows) ->
            assertSameRows(TestWarehouse.rows(warehouse.table().at(number).orElseThrow()), rows));
  }

  private void commitAtRandom(Random random, int format) throws IOException {
    String v = random.nextInt(4) == 0 ? null : "p" + random.nextInt(2);
    List<List<Object>> rows =
        Stream.generate(() -> row(random.nextInt(8) == 0 ? null : random.nextInt(6), v))
            .limit(5)
            .toList();
    List<Snapshot> snapshots = new ArrayList<>();
    other.table.snapshots().forEach(snapshots::add);
    int choice = random.nextInt(8);
    if (choice == 0 && snapshots.size() > 2) {
      other
          .table
          .manageSnapshots()
          .setCurrentSnapshot(snapshots.get(snapshots.size() - 2).snapshotId())
          .commit();
    } else if (choice < 3 || format == 1) {
      other.table.newAppend().appendFile(other.write(rows)).commit();
    } else {
      // As Flink upserts: the delete spares the rows that arrive with it.
      String[] compared = choice < 7 ? new String[] {"id"} : new String[] {"v", "id"};
      other
          .table
          .newRowDelta()
          .addRows(other.write(rows))
          .addDeletes(other.deleteEqual(rows.subList(0, 2), compared))
          .commit();
    }
  }

  @Test
  void compactionIsNoChangeAndExpiredHistoryIsNone() throws IOException {
    create(SCHEMA, PartitionSpec.unpartitioned(), 2);
    DataFile first = other.write(numbered(0, 100, "a"));
    other.table.newAppend().appendFile(first).commit();
    other.table.newRowDelta().addDeletes(other.deletePosition(first, 7)).commit();
    other
        .table
        .newRewrite()
        .validateFromSnapshot(other.table.currentSnapshot().snapshotId())
        .deleteFile(first)
        .addFile(other.write(concat(numbered(0, 7, "a"), numbered(8, 100, "a"))))
        .commit();
    other.table.newAppend().appendFile(other.write(numbered(100, 101, "b"))).commit();

    Changes changes = warehouse.table().current().changesSince(1).orElseThrow();
    assertThat(read(changes.added())).containsExactly(row(100, "b"));
    assertThat(read(changes.removed())).containsExactly(row(7, "a"));
    assertThat(warehouse.table().history())
        .map(Table.VersionInfo::operation)
        .containsExactly("append", "delete", "replace", "append");

    other.table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertThat(warehouse.table().current().changesSince(1)).isEmpty();
    assertSameRows(warehouse.rows(), other.rows());
  }

  @Test
  void equalityDeletesOutliveChangesToTheirColumns() throws IOException {
    create(SCHEMA, PartitionSpec.unpartitioned(), 2);
    other
        .table
        .newAppend()
        .appendFile(other.write(List.of(row(1, "a"), row(2, "b"), row(3, "c"))))
        .commit();
    other
        .table
        .newRowDelta()
        .addDeletes(other.deleteEqual(List.of(row(1, null)), "id"))
        .addDeletes(other.deleteEqual(List.of(row(null, "b")), "v"))
        .commit();
    other.table.updateSchema().updateColumn("id", Types.LongType.get()).deleteColumn("v").commit();
    other.table.updateSchema().addColumn("v", Types.StringType.get()).commit();

    assertThat(warehouse.rows()).containsExactly(row(3L, null));
  }

  @Test
  void partitionColumnsThatFilesLackComeFromTheManifest() throws IOException {
    create(SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("v").build(), 2);
    for (String v : List.of("it's", "b")) {
      other
          .table
          .newAppend()
          .appendFile(other.write(numbered(0, 2, v), SCHEMA.select("id")))
          .commit();
    }
    other
        .table
        .newRowDelta()
        .addDeletes(other.deleteEqual(List.of(row(0, "b")), "id", "v"))
        .commit();

    assertSameRows(warehouse.rows(), List.of(row(0, "it's"), row(1, "it's"), row(1, "b")));
  }

  @Test
  void everyPlainTypeReadsAsIcebergReadsIt() throws IOException {
    Map<String, Object> values = new LinkedHashMap<>();
    values.put("boolean", true);
    values.put("long", Long.MIN_VALUE);
    values.put("float", Float.NaN);
    values.put("double", -0.0);
    values.put("decimal(9, 2)", new BigDecimal("-1.25"));
    values.put("decimal(38, 10)", new BigDecimal("1234567890123456789012345678.0123456789"));
    values.put("date", LocalDate.of(1969, 12, 31));
    values.put("time", LocalTime.of(23, 59, 59, 999_999_000));
    values.put("timestamp", LocalDateTime.of(1900, 1, 1, 0, 0, 0, 1000));
    values.put("timestamptz", OffsetDateTime.of(2024, 3, 31, 1, 30, 0, 0, ZoneOffset.UTC));
    values.put("uuid", UUID.fromString("f79c3e09-677c-4bbd-a479-3f349cb785e7"));
    values.put("binary", ByteBuffer.wrap(new byte[] {0, -1}));
    List<NestedField> fields = new ArrayList<>();
    values
        .keySet()
        .forEach(
            type ->
                fields.add(
                    optional(
                        fields.size() + 1, "c" + fields.size(), Types.fromPrimitiveString(type))));
    create(new Schema(fields), PartitionSpec.unpartitioned(), 2);
    List<Object> full = List.copyOf(values.values());
    other.table.newAppend().appendFile(other.write(List.of(full, row()))).commit();
    assertSameRows(warehouse.rows(), other.rows());

    String[] names = fields.stream().map(NestedField::name).toArray(String[]::new);
    other.table.newRowDelta().addDeletes(other.deleteEqual(List.of(full), names)).commit();
    assertThat(warehouse.rows()).containsExactly(Collections.nCopies(names.length, null));
  }

  @Test
  void aColumnOfAnotherTypeFailsOnlyTheQueriesThatReadIt() throws IOException {
    create(
        new Schema(
            optional(1, "id", Types.IntegerType.get()),
            optional(
                2,
                "tags",
                Types.MapType.ofOptional(4, 5, Types.StringType.get(), Types.IntegerType.get())),
            optional(3, "fine", Types.TimestampNanoType.withoutZone())),
        PartitionSpec.unpartitioned(),
        3);
    other
        .table
        .newAppend()
        .appendFile(
            other.write(List.of(row(1, Map.of("a", 1), LocalDateTime.of(2020, 1, 1, 0, 0, 0, 1)))))
        .commit();
    TableVersion version = warehouse.table().current();
    List<Column> columns = version.definition().schema().columns();

    assertThat(TestWarehouse.read(version.scan(Filter.ALL), columns.subList(0, 1)))
        .containsExactly(row(1));
    for (Column column : columns.subList(1, 3)) {
      assertThatThrownBy(() -> TestWarehouse.read(version.scan(Filter.ALL), List.of(column)))
          .hasMessageContaining("Cannot read column " + column.name());
    }
  }

  @Test
  void otherFormatsAndWritesAreRefusedByName() throws IOException {
    create(SCHEMA, PartitionSpec.unpartitioned(), 2);
    DataFile file = other.write(numbered(0, 2, "a"));
    other.table.newFastAppend().appendFile(file).commit();
    other.table.newFastAppend().appendFile(file).commit();
    assertThatThrownBy(warehouse::rows)
        .hasMessageContaining(file.location() + ", which is listed twice");

    other.table.newDelete().deleteFile(file).commit();
    other
        .table
        .newAppend()
        .appendFile(
            DataFiles.builder(other.table.spec())
                .withPath("/none/a.orc")
                .withFileSizeInBytes(1)
                .withRecordCount(5)
                .build())
        .commit();
    assertThatThrownBy(warehouse::rows).hasMessageContaining("/none/a.orc, which is in ORC format");
    assertThat(warehouse.table().current().rowCount()).isEqualTo(5);
    assertThatThrownBy(() -> warehouse.table().writer()).hasMessageContaining("Tarn only reads it");
    assertThatThrownBy(() -> warehouse.store.drop(TableName.of("t")))
        .hasMessageContaining("Tarn only reads it");
  }

  @Test
  void tablesAreFoundInAnyCaseAndABrokenOneHidesNoOther() throws IOException {
    create(SCHEMA, PartitionSpec.unpartitioned(), 2);
    try (OtherEngine broken =
            new OtherEngine(
                warehouse.root,
                TableIdentifier.of("public", "broken"),
                SCHEMA,
                PartitionSpec.unpartitioned(),
                2);
        OtherEngine upper =
            new OtherEngine(
                warehouse.root,
                TableIdentifier.of("Sales", "Orders"),
                SCHEMA,
                PartitionSpec.unpartitioned(),
                2)) {
      Files.writeString(
          Path.of(
              ((HasTableOperations) broken.table).operations().current().metadataFileLocation()),
          "{");
    }

    assertThat(warehouse.store.tables())
        .map(table -> table.name().toString())
        .containsExactly("t", "sales.orders");
    assertThat(warehouse.store.schemas()).containsExactly("public", "sales");
    assertThat(warehouse.store.table(new TableName("sales", "orders")).orElseThrow().isForeign())
        .isTrue();
    assertThatThrownBy(() -> warehouse.store.table(TableName.of("broken")))
        .hasMessageContaining("Cannot read the table metadata");
  }

  private void create(Schema schema, PartitionSpec spec, int format) {
    other =
        new OtherEngine(warehouse.root, TableIdentifier.of("public", "t"), schema, spec, format);
  }

  private List<List<Object>> read(Scan scan) {
    return TestWarehouse.read(scan, warehouse.table().definition().schema().columns());
  }
}
