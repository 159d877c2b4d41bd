package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.assertSameRows;
import static dev.tarn.lake.TestWarehouse.define;
import static dev.tarn.lake.TestWarehouse.map;
import static dev.tarn.lake.TestWarehouse.numbered;
import static dev.tarn.lake.TestWarehouse.read;
import static dev.tarn.lake.TestWarehouse.row;
import static dev.tarn.lake.TestWarehouse.rows;
import static dev.tarn.lake.TestWarehouse.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.Partitioning.Bound;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.type.DataType;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AlterTest extends StoreTest {
  @Test
  void oldRowsAndOldChangesReadWithTheNewColumns() {
    warehouse.create("id INT key; n TINYINT; gone STRING; x FLOAT[]", "bucket.key", "ID");
    long logged =
        warehouse.commit(
            Operation.INSERT, List.of(row(1, 1, "a", row(0.1f)), row(2, 2, "b", null)));
    warehouse.commit(Operation.DELETE, 2);
    warehouse.alter(new Alteration.RenameColumn("id", "key"));
    warehouse.alter(new Alteration.WidenColumn("key", DataType.BIGINT));
    warehouse.alter(new Alteration.WidenColumn("n", DataType.BIGINT));
    warehouse.alter(new Alteration.WidenColumn("x", DataType.listOf(DataType.DOUBLE)));
    warehouse.alter(new Alteration.DropColumn("gone"));
    warehouse.alter(new Alteration.AddColumn("gone", DataType.STRING, false, "new"));
    warehouse.commit(Operation.UPDATE, 1L, 1L << 40);
    warehouse.assertBothRead(List.of(row(1L, 1L << 40, row((double) 0.1f), "new")));
    warehouse.reopen();

    assertThat(warehouse.table().definition().properties()).isEqualTo(Map.of("bucket.key", "key"));
    try (TableVersion now = warehouse.table().current();
        TableVersion then = warehouse.table().at(logged).orElseThrow()) {
      assertSameRows(
          read(
              now.changesSince(logged).orElseThrow().removed(),
              now.definition().schema().columns()),
          List.of(row(1L, 1L, row((double) 0.1f), "new"), row(2L, 2L, null, "new")));
      assertSameRows(rows(then), List.of(row(1, 1, "a", row(0.1f)), row(2, 2, "b", null)));
    }
  }

  @Test
  void widenedKeysAndPartitionsStillFindTheirRows() {
    Partitioning byValue =
        new Partitioning(
            List.of(),
            null,
            List.of(new Partitioning.PartitionField(Partitioning.Transform.IDENTITY, "p", 0)));
    warehouse.create(
        define("a DECIMAL(9,1) key; b INT key; p INT", byValue, "format-version", "2"));
    BigDecimal key = new BigDecimal("-1.5");
    warehouse.commit(Operation.INSERT, List.of(row(key, 1, 7), row(key, 2, 7), row(key, 3, 7)));
    warehouse.checkpoint();
    warehouse.commit(Operation.DELETE, key, 3);
    warehouse.alter(new Alteration.WidenColumn("a", DataType.decimal(30, 1)));
    warehouse.alter(new Alteration.WidenColumn("p", DataType.BIGINT));
    warehouse.commit(Operation.UPDATE, key, 1, 8L);
    List<List<Object>> rows = List.of(row(key, 1, 8L), row(key, 2, 7L));
    warehouse.assertBothRead(rows);
    warehouse.reopen();

    try (TableVersion version = warehouse.table().current()) {
      List<Column> columns = version.definition().schema().columns();
      Filter filter =
          new Filter.And(
              List.of(
                  new Filter.In(columns.get(0), List.of(key)),
                  new Filter.In(columns.get(1), List.of(2))));
      assertThat(read(version.scan(filter), columns)).contains(rows.get(1));
    }
    warehouse.maintain(new Maintenance.Optimize());
    warehouse.assertBothRead(rows);
  }

  @Test
  void columnsThatStoredRowsCouldNotShowAreRefused() {
    warehouse.create("id INT key", "format-version", "2");
    warehouse.commit(Operation.INSERT, 1);
    Alteration withDefault = new Alteration.AddColumn("v", DataType.INT, true, 5);
    Alteration required = new Alteration.AddColumn("w", DataType.INT, false, null);
    assertFails(
        () -> warehouse.alter(withDefault), ErrorCode.NOT_SUPPORTED, "format version 2", "UPDATE");
    assertFails(() -> warehouse.alter(required), ErrorCode.INVALID_DEFINITION, "w", "DEFAULT");

    warehouse.commit(Operation.DELETE, 1);
    warehouse.alter(withDefault);
    warehouse.alter(required);
    warehouse.commit(Operation.INSERT, 1, ChangeBatchBuilder.ABSENT, 2);
    warehouse.assertBothRead(List.of(row(1, 5, 2)));
  }

  @Test
  void aDroppedRangeTakesItsRowsAndNeverComesBack() throws IOException {
    warehouse.create(
        define(
            "id INT key; v INT",
            new Partitioning(
                List.of(),
                new RangeLevel(List.of("id"), List.of(range(0, 9), range(10, 19))),
                List.of())));
    warehouse.commit(Operation.INSERT, numbered(5, 15, 1));
    try (OtherEngine iceberg = new OtherEngine(warehouse)) {
      iceberg.table.newAppend().appendFile(iceberg.write(List.of(row(0, 1), row(15, 1)))).commit();
    }
    long before = warehouse.commit(Operation.DELETE, 9);
    warehouse.alter(new Alteration.DropRange(range(0, 9), false));
    warehouse.assertBothRead(numbered(10, 16, 1));
    try (TableVersion version = warehouse.table().current();
        TableWriter writer = warehouse.table().writer()) {
      assertThat(version.changesSince(before).orElseThrow().removed().rowCount()).isEqualTo(5);
      assertThat(write(writer, Operation.INSERT, List.of(row(5, 2))))
          .map(Rejection::message)
          .singleElement()
          .asString()
          .contains("No range partition", "id = 5");
    }

    warehouse.alter(new Alteration.AddRange(range(-5, 5), false));
    warehouse.commit(Operation.INSERT, 5, 2);
    warehouse.maintain(new Maintenance.Optimize());
    warehouse.assertBothRead(concat(numbered(10, 16, 1), List.of(row(5, 2))));
    assertThat(dataFiles())
        .map(StoredFile::partition)
        .containsExactlyInAnyOrder("-5 <= VALUES <= 5", "10 <= VALUES <= 19");
  }

  @Test
  void anEarlierVersionStillFindsTheRowsOfADroppedRange() {
    RangeLevel ranges = new RangeLevel(List.of("id"), List.of(range(0, 9)));
    warehouse.create(define("id INT key; v INT", new Partitioning(List.of(), ranges, List.of())));
    long before = warehouse.commit(Operation.INSERT, 1, 1);
    warehouse.alter(new Alteration.DropRange(range(0, 9), false));
    warehouse.alter(new Alteration.AddRange(range(0, 5), false));
    try (TableVersion version = warehouse.table().at(before).orElseThrow()) {
      List<Column> columns = version.definition().schema().columns();
      assertThat(read(version.scan(new Filter.In(columns.get(0), List.of(1))), columns))
          .containsExactly(row(1, 1));
    }
  }

  @Test
  void anUnboundedRangeCanGiveWayToBoundedOnes() {
    RangeLevel unbounded = new RangeLevel(List.of("id"), List.of(RangePartition.UNBOUNDED));
    warehouse.create(
        define("id INT key; v INT", new Partitioning(List.of(), unbounded, List.of())));
    warehouse.commit(Operation.INSERT, 1, 1);
    warehouse.alter(new Alteration.DropRange(RangePartition.UNBOUNDED, false));
    warehouse.alter(new Alteration.AddRange(range(0, 9), false));
    warehouse.commit(Operation.INSERT, 1, 2);
    warehouse.assertBothRead(List.of(row(1, 2)));
  }

  @Test
  void aDecimalWhosePartitionDoesNotFitIsRejectedUntilTheColumnWidens() {
    Partitioning truncated =
        new Partitioning(
            List.of(),
            null,
            List.of(new Partitioning.PartitionField(Partitioning.Transform.TRUNCATE, "d", 100)));
    warehouse.create(define("id INT key; d DECIMAL(4,2)", truncated));
    List<List<Object>> rows =
        List.of(row(1, new BigDecimal("-99.50")), row(2, new BigDecimal("-99.00")));
    try (TableWriter writer = warehouse.table().writer()) {
      assertThat(write(writer, Operation.INSERT, rows)).map(Rejection::row).containsExactly(0);
    }
    warehouse.alter(new Alteration.WidenColumn("d", DataType.decimal(5, 2)));
    warehouse.commit(Operation.INSERT, rows);
    warehouse.assertBothRead(rows);
  }

  @Test
  void unknownPropertiesAreKeptAndHarmless() {
    Map<String, String> properties =
        map(
            "tarn.view.query",
            "SELECT 'é'",
            "tarn.head",
            "x",
            "uuid",
            "x",
            "commit.retry.num-retries",
            "x",
            "owner",
            "");
    warehouse.create(
        TableDefinition.of(define("id INT key", Partitioning.NONE).schema(), properties));
    warehouse.commit(Operation.INSERT, 1);
    warehouse.reopen();
    assertThat(warehouse.table().definition().properties()).isEqualTo(properties);
    warehouse.assertBothRead(List.of(row(1)));
  }

  private static RangePartition range(int first, int last) {
    return new RangePartition(new Bound(List.of(first), true), new Bound(List.of(last), true));
  }
}
