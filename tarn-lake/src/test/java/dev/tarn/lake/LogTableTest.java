package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.assertSameRows;
import static dev.tarn.lake.TestWarehouse.map;
import static dev.tarn.lake.TestWarehouse.numbered;
import static dev.tarn.lake.TestWarehouse.row;
import static dev.tarn.lake.TestWarehouse.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableSchema;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LogTableTest extends StoreTest {
  @Test
  void stickyBatchesMoveOnAcrossRestarts() {
    warehouse.create("n INT; v INT");
    for (int batch = 0; batch < 4; batch++) {
      warehouse.commit(Operation.INSERT, numbered(0, 10, batch));
      warehouse.reopen();
    }
    assertThat(dataFiles()).map(StoredFile::bucket).containsExactlyInAnyOrder(0, 1, 2, 3);
    assertThat(dataFiles()).map(StoredFile::recordCount).containsOnly(10L);
  }

  @Test
  void roundRobinCyclesRowByRow() {
    warehouse.create("n INT; v INT", "client.writer.bucket.no-key-assigner", "ROUND_ROBIN");
    warehouse.commit(Operation.INSERT, numbered(0, 201, 1));
    warehouse.commit(Operation.INSERT, numbered(201, 400, 1));
    warehouse.maintain(new Maintenance.Optimize());
    assertThat(dataFiles()).map(StoredFile::recordCount).containsExactly(100L, 100L, 100L, 100L);
    warehouse.assertBothRead(numbered(0, 400, 1));
  }

  @Test
  void offsetsAreDenseAndNeverReused() {
    warehouse.create("n INT not null; v INT", "bucket.num", "1");
    try (TableWriter writer = warehouse.table().writer()) {
      write(writer, Operation.INSERT, numbered(0, 5, 0));
    }
    try (TableWriter writer = warehouse.table().writer()) {
      assertThat(write(writer, Operation.INSERT, List.of(row(10, 1), row(null, 1), row(11, 1))))
          .map(Rejection::code)
          .containsExactly(ErrorCode.NULL_NOT_ALLOWED);
      assertThat(write(writer, Operation.DELETE, List.of(row(10))))
          .map(Rejection::code)
          .containsExactly(ErrorCode.APPEND_ONLY);
      writer.commit(Commit.of("test"));
      assertThat(read(Filter.ALL, "n", "_offset")).containsExactly(row(10, 0L), row(11, 1L));
      writer.truncate();
      writer.commit(Commit.of("test"));
    }
    warehouse.maintain(new Maintenance.Vacuum());
    warehouse.reopen();
    warehouse.commit(Operation.INSERT, 12, 1);
    assertThat(read(Filter.ALL, "n", "_offset")).containsExactly(row(12, 2L));
    try (TableVersion version = warehouse.table().current()) {
      assertThat(version.state()).isEmpty();
    }
  }

  @Test
  void readingFromAnOffsetSkipsEarlierFiles() {
    warehouse.create("n INT; v INT", "bucket.num", "2");
    for (int batch = 0; batch < 4; batch++) {
      warehouse.commit(Operation.INSERT, numbered(0, 200, batch));
    }
    Filter from =
        new Filter.And(
            List.of(
                new Filter.Compare(column("_bucket"), Filter.Comparison.EQUAL, 1),
                new Filter.Compare(column("_offset"), Filter.Comparison.GREATER_OR_EQUAL, 200L)));
    assertSameRows(
        read(from, "_bucket", "_offset"),
        LongStream.range(200, 400).mapToObj(offset -> row(1, offset)).toList());
  }

  @Test
  void rowsKeepTheirOffsetsWhenTheyMoveToOtherBuckets() {
    warehouse.create("n INT; v STRING", "bucket.key", "n, v");
    warehouse.commit(Operation.INSERT, numbered(0, 400, "x"));
    List<List<Object>> before = read(Filter.ALL, "n", "_bucket", "_offset");
    warehouse.alter(new Alteration.SetProperties(map("bucket.num", "3")));
    warehouse.maintain(new Maintenance.Optimize());
    assertThat(dataFiles()).map(StoredFile::bucket).containsExactlyInAnyOrder(0, 1, 2);
    assertSameRows(read(Filter.ALL, "n", "_bucket", "_offset"), before);
    warehouse.assertBothRead(numbered(0, 400, "x"));
  }

  @Test
  void rowsExpireByThemselvesAndShowAsRemoved() {
    warehouse.create("n INT; v INT", "bucket.num", "1", "log.ttl", "7d");
    warehouse.commit(Operation.INSERT, numbered(0, 3, 1));
    warehouse.elapsed = Duration.ofDays(2);
    long both = warehouse.commit(Operation.INSERT, numbered(3, 5, 2));
    warehouse.maintain(new Maintenance.Optimize());

    warehouse.elapsed = Duration.ofDays(6);
    warehouse.store.tick();
    assertThat(warehouse.rows()).hasSize(5);
    warehouse.elapsed = Duration.ofDays(8);
    warehouse.store.tick();
    warehouse.assertBothRead(numbered(3, 5, 2));
    try (TableVersion version = warehouse.table().current()) {
      Changes changes = version.changesSince(both).orElseThrow();
      assertThat(changes.added().rowCount()).isZero();
      assertSameRows(
          TestWarehouse.read(changes.removed(), List.of(column("n"), column("v"))),
          numbered(0, 3, 1));
    }

    warehouse.elapsed = Duration.ofDays(10);
    warehouse.maintain(new Maintenance.Vacuum());
    assertThat(warehouse.folder("data")).isEmptyDirectory();
  }

  private Column column(String name) {
    try (TableVersion version = warehouse.table().current()) {
      return new TableSchema(version.systemColumns(), List.of())
          .find(name)
          .orElseGet(() -> version.definition().schema().column(name));
    }
  }

  private List<List<Object>> read(Filter filter, String... columns) {
    try (TableVersion version = warehouse.table().current()) {
      return TestWarehouse.read(
          version.scan(filter), Arrays.stream(columns).map(this::column).toList());
    }
  }
}
