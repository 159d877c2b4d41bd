package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.assertSameRows;
import static dev.tarn.lake.TestWarehouse.map;
import static dev.tarn.lake.TestWarehouse.numbered;
import static dev.tarn.lake.TestWarehouse.read;
import static dev.tarn.lake.TestWarehouse.row;
import static dev.tarn.lake.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.Operation;
import dev.tarn.core.scan.Changes;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.Column;
import dev.tarn.lake.io.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RetentionTest extends StoreTest {
  @BeforeEach
  void createTable() {
    warehouse.create("id INT key; v INT", "bucket.num", "1");
    warehouse.commit(Operation.INSERT, numbered(0, 200, 1));
  }

  @Test
  void aReaderInAnotherProcessKeepsItsFiles() {
    try (TestWarehouse reader = new TestWarehouse(warehouse.root)) {
      try (TableVersion version = reader.table().current()) {
        replaceEverything(2);
        reader.store.tick();
        reader.store.tick();
        replaceEverything(3);
        assertSameRows(rows(version), numbered(0, 200, 1));
      }
      reader.store.tick();
      warehouse.maintain(new Maintenance.Vacuum());
      assertThat(Disk.list(warehouse.folder("data"))).hasSize(1);
      assertThat(reader.table().at(1)).isEmpty();
    }
  }

  @Test
  void changesStayReadableWhileTheirVersionIsOpen() {
    warehouse.commit(Operation.UPDATE, numbered(0, 200, 2));
    warehouse.maintain(new Maintenance.Optimize());
    try (TableVersion version = warehouse.table().current()) {
      Changes changes = version.changesSince(1).orElseThrow();
      warehouse.maintain(new Maintenance.Vacuum());
      assertSameRows(
          read(changes.removed(), version.definition().schema().columns()), numbered(0, 200, 1));
    }
    warehouse.maintain(new Maintenance.Vacuum());
    try (TableVersion version = warehouse.table().current()) {
      assertThat(version.changesSince(1)).isEmpty();
    }
  }

  @Test
  void aLoggedVersionCanBePinnedAfterItsCheckpoint() {
    long pinned = warehouse.commit(Operation.UPDATE, 0, 2);
    warehouse.commit(Operation.UPDATE, 0, 3);
    warehouse.maintain(new Maintenance.Optimize());
    warehouse.table().pin("view", Set.of(pinned));
    warehouse.maintain(new Maintenance.Vacuum());
    warehouse.reopen();

    try (TableVersion version = warehouse.table().current()) {
      Changes changes = version.changesSince(pinned).orElseThrow();
      List<Column> columns = version.definition().schema().columns();
      assertThat(read(changes.removed(), columns)).containsExactly(row(0, 2));
      assertThat(read(changes.added(), columns)).containsExactly(row(0, 3));
    }
    warehouse.table().pin("view", Set.of());
    warehouse.maintain(new Maintenance.Vacuum());
    assertThat(warehouse.table().history()).map(VersionInfo::version).containsExactly(pinned + 1);
    assertThat(warehouse.folder("_log")).isEmptyDirectory();
  }

  @Test
  void snapshotsAndFilesLevelOffByThemselves() {
    for (int commit = 0; commit < 130; commit++) {
      warehouse.commit(Operation.UPDATE, commit, 2);
      warehouse.checkpoint();
      warehouse.runBackground();
    }
    try (OtherEngine iceberg = new OtherEngine(warehouse)) {
      assertThat(iceberg.table.snapshots()).hasSizeBetween(100, 120);
    }
    assertThat(dataFiles()).hasSizeLessThan(8);
    assertThat(Disk.list(warehouse.folder("metadata")))
        .filteredOn(file -> file.toString().endsWith(".json"))
        .hasSize(11);
    try (TableVersion oldest =
        warehouse.table().at(warehouse.table().history().get(0).version()).orElseThrow()) {
      assertThat(rows(oldest)).hasSize(200);
    }

    warehouse.elapsed = Duration.ofDays(7);
    warehouse.commit(Operation.UPDATE, numbered(0, 200, 3));
    warehouse.runBackground();
    assertThat(warehouse.table().history()).hasSize(1);
    warehouse.assertBothRead(numbered(0, 200, 3));
  }

  @Test
  void vacuumRespectsTheHistoryProperties() {
    warehouse.alter(
        new Alteration.SetProperties(map("history.expire.max-snapshot-age-ms", "3600000")));
    replaceEverything(2);
    assertThat(warehouse.table().history()).map(VersionInfo::version).containsExactly(0L, 1L, 2L);
  }

  @Test
  void vacuumRemovesOwnLeftoversAtOnceAndOthersLater() throws IOException {
    Path own = Files.createFile(warehouse.folder("data").resolve("tarn-crashed.parquet"));
    Path foreign = Files.createFile(warehouse.folder("data").resolve("00000-running.parquet"));
    warehouse.maintain(new Maintenance.Vacuum());
    assertThat(own).doesNotExist();
    assertThat(foreign).exists();
    warehouse.elapsed = Duration.ofDays(4);
    warehouse.maintain(new Maintenance.Vacuum());
    assertThat(foreign).doesNotExist();
    warehouse.assertBothRead(numbered(0, 200, 1));
  }

  private void replaceEverything(int value) {
    warehouse.commit(Operation.UPDATE, numbered(0, 200, value));
    warehouse.maintain(new Maintenance.Optimize());
    warehouse.maintain(new Maintenance.Vacuum());
  }
}
