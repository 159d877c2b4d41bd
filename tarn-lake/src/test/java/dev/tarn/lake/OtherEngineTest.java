package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.assertSameRows;
import static dev.tarn.lake.TestWarehouse.numbered;
import static dev.tarn.lake.TestWarehouse.read;
import static dev.tarn.lake.TestWarehouse.row;
import static dev.tarn.lake.TestWarehouse.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Commits that Iceberg's own library makes to Tarn's tables. */
class OtherEngineTest extends StoreTest {
  private OtherEngine iceberg;

  @BeforeEach
  void createTable() {
    warehouse.create("id INT key; v INT", "bucket.num", "1");
    warehouse.commit(Operation.INSERT, numbered(0, 200, 1));
    iceberg = new OtherEngine(warehouse);
  }

  @AfterEach
  void closeEngine() {
    iceberg.close();
  }

  @Test
  void anAppendBecomesAVersionAndTheNewerOfTwoKeysWins() throws IOException {
    iceberg.table.newAppend().appendFile(iceberg.write(numbered(199, 201, 2))).commit();
    try (TableVersion version = warehouse.table().current()) {
      assertThat(version.number()).isEqualTo(2);
      Changes changes = version.changesSince(1).orElseThrow();
      List<Column> columns = version.definition().schema().columns();
      assertThat(read(changes.removed(), columns)).containsExactly(row(199, 1));
      assertSameRows(read(changes.added(), columns), numbered(199, 201, 2));
    }
    warehouse.commit(Operation.UPDATE, 200, 3);
    warehouse.assertBothRead(concat(numbered(0, 199, 1), List.of(row(199, 2), row(200, 3))));
  }

  @Test
  void aCompactionChangesNoVersionAndTheIndexFollows() throws IOException {
    compactInReverse();
    try (TableVersion version = warehouse.table().current()) {
      assertThat(version.number()).isEqualTo(1);
    }
    warehouse.commit(Operation.DELETE, 0);
    warehouse.assertBothRead(numbered(1, 200, 1));
  }

  @Test
  void loggedChangesSurviveACompactionAndExpiryUnderneath() throws IOException {
    warehouse.commit(Operation.DELETE, 0);
    warehouse.commit(Operation.UPDATE, 199, 2);
    compactInReverse();
    iceberg.table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    warehouse.assertBothRead(concat(numbered(1, 199, 1), List.of(row(199, 2))));
    assertThat(warehouse.table().history()).map(VersionInfo::version).containsExactly(4L);
  }

  @Test
  void aBulkCommitThatLosesTheRaceChangesNothing() throws IOException {
    try (TableWriter writer = warehouse.table().writer()) {
      write(writer, Operation.UPDATE, numbered(0, 150, 2));
      compactInReverse();
      assertFails(() -> writer.commit(Commit.of("test")), ErrorCode.COMMIT_CONFLICT, "try again");
    }
    warehouse.assertBothRead(numbered(0, 200, 1));
    warehouse.commit(Operation.UPDATE, numbered(0, 200, 2));
    warehouse.assertBothRead(numbered(0, 200, 2));
  }

  @Test
  void aSmallCommitThatMeetsOneIsAppliedByKey() throws IOException {
    try (TableWriter writer = warehouse.table().writer()) {
      write(writer, Operation.DELETE, List.of(row(0)));
      compactInReverse();
      writer.commit(Commit.of("test"));
    }
    warehouse.assertBothRead(numbered(1, 200, 1));
  }

  @Test
  void aRollbackIsALaterVersion() {
    long first = iceberg.table.currentSnapshot().snapshotId();
    warehouse.commit(Operation.DELETE, numbered(0, 150, 1));
    iceberg.table.refresh();
    iceberg.table.manageSnapshots().rollbackTo(first).commit();
    try (TableVersion version = warehouse.table().current()) {
      assertThat(version.changesSince(2).orElseThrow().added().rowCount()).isEqualTo(150);
      assertThat(version.changesSince(1).orElseThrow().isEmpty()).isTrue();
    }
    warehouse.maintain(new Maintenance.Vacuum());
    warehouse.assertBothRead(numbered(0, 200, 1));
  }

  @Test
  void schemaChangesArePickedUp() {
    warehouse.commit(Operation.UPDATE, 0, 2);
    iceberg
        .table
        .updateSchema()
        .renameColumn("id", "key")
        .updateColumn("v", Types.LongType.get())
        .addColumn("note", Types.StringType.get(), Expressions.lit("none"))
        .commit();
    assertThat(warehouse.table().definition().schema().primaryKey()).containsExactly("key");
    warehouse.commit(Operation.DELETE, IntStream.range(2, 200).mapToObj(id -> row(id)).toList());
    warehouse.assertBothRead(List.of(row(0, 2L, "none"), row(1, 1L, "none")));
  }

  @Test
  void foreignFilesAreNotPrunedByHiddenColumns() throws IOException {
    warehouse.store.drop(TableName.of("t"));
    warehouse.create("a INT key; b INT key");
    try (OtherEngine other = new OtherEngine(warehouse)) {
      // The third value claims bucket 0 for every row.
      other
          .table
          .newAppend()
          .appendFile(other.write(IntStream.range(0, 20).mapToObj(a -> row(a, 1, 0)).toList()))
          .commit();
    }
    try (TableVersion version = warehouse.table().current()) {
      List<Column> key = version.definition().schema().columns();
      for (int a = 0; a < 20; a++) {
        Filter filter =
            new Filter.And(
                List.of(
                    new Filter.In(key.get(0), List.of(a)), new Filter.In(key.get(1), List.of(1))));
        assertThat(version.scan(filter).fileCount()).isOne();
      }
    }
    warehouse.maintain(new Maintenance.Optimize());
    assertThat(dataFiles()).hasSize(4);
    warehouse.assertBothRead(numbered(0, 20, 1));
  }

  @Test
  void equalityDeletesAreRefusedByName() {
    DeleteFile deletes =
        FileMetadata.deleteFileBuilder(iceberg.table.spec())
            .ofEqualityDeletes(1)
            .withPath(iceberg.table.location() + "/data/equality.parquet")
            .withPartitionPath("id_bucket_1=0")
            .withFileSizeInBytes(1)
            .withRecordCount(1)
            .build();
    iceberg.table.newRowDelta().addDeletes(deletes).commit();
    assertFails(
        warehouse::rows, ErrorCode.UNSUPPORTED_FORMAT, "equality.parquet", "equality deletes");
    warehouse.store.drop(TableName.of("t"));
  }

  /** Rewrites the first file so that every position changes. */
  private void compactInReverse() throws IOException {
    List<List<Object>> rows = new ArrayList<>(numbered(0, 200, 1));
    Collections.reverse(rows);
    RewriteFiles rewrite = iceberg.table.newRewrite().addFile(iceberg.write(rows));
    try (CloseableIterable<FileScanTask> tasks = iceberg.table.newScan().planFiles()) {
      tasks.forEach(task -> rewrite.deleteFile(task.file()));
    }
    rewrite.commit();
  }
}
