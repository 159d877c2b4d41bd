package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.map;
import static dev.tarn.lake.TestWarehouse.numbered;
import static dev.tarn.lake.TestWarehouse.row;
import static dev.tarn.lake.TestWarehouse.write;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.Operation;
import dev.tarn.core.scan.Changes;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.Alteration;
import dev.tarn.lake.io.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Automatic compaction, with the stream's changes placed at each of its steps. */
class CompactionTest extends StoreTest {
  private final Map<Integer, List<Object>> expected = new HashMap<>();

  @ParameterizedTest
  @CsvSource({
    "format-version, 3",
    "write.delete.granularity, file",
    "write.delete.granularity, partition"
  })
  void changesAtEveryStepAreKept(String key, String value) {
    fillUntilDue(key, value);
    try (TableWriter writer = warehouse.table().writer()) {
      // Before it plans: in a delete file, and in the log.
      change(writer, 0, 150);
      writer.commit(Commit.of("test"));
      change(writer, 150, 160);
      long before = writer.commit(Commit.of("test"));

      // While it rewrites, in a transaction that keeps it from committing.
      change(writer, 160, 170);
      warehouse.runBackground();
      assertThat(dataFiles()).hasSize(9);
      change(writer, 170, 300);
      writer.commit(Commit.of("test"));
      assertThat(dataFiles()).hasSize(3);

      // After it, through the index that followed the rows.
      change(writer, 300, 310);
      writer.commit(Commit.of("test"));
      try (TableVersion version = warehouse.table().current()) {
        Changes changes = version.changesSince(before).orElseThrow();
        assertThat(changes.removed().rowCount()).isEqualTo(150);
        assertThat(changes.added().rowCount()).isEqualTo(75);
      }
    }
    warehouse.assertBothRead(expected.values());
    Set<String> data = dataFiles().stream().map(StoredFile::path).collect(toSet());
    try (TableVersion version = warehouse.table().current()) {
      assertThat(version.files())
          .map(StoredFile::referencedDataFile)
          .filteredOn(Objects::nonNull)
          .isSubsetOf(data);
    }
  }

  @Test
  void changesByAnotherProcessAreCarriedOver() {
    fillUntilDue("format-version", "3");
    try (TestWarehouse other = new TestWarehouse(warehouse.root)) {
      try (TableWriter writer = other.table().writer()) {
        warehouse.runBackground();
        change(writer, 0, 10);
        writer.commit(Commit.of("test"));
      }
      warehouse.store.tick();
      assertThat(dataFiles()).map(StoredFile::recordCount).containsExactly(5L, 1600L);
    }
    try (TableWriter writer = warehouse.table().writer()) {
      change(writer, 10, 20);
      writer.commit(Commit.of("test"));
    }
    warehouse.assertBothRead(expected.values());
  }

  @ParameterizedTest
  @ValueSource(strings = {"truncate", "optimize", "vacuum", "alter"})
  void aCompactionThatWasOvertakenIsDropped(String statement) {
    fillUntilDue("format-version", "3");
    try (TestWarehouse other = new TestWarehouse(warehouse.root);
        TableWriter writer = other.table().writer()) {
      warehouse.runBackground();
      switch (statement) {
        case "truncate" -> {
          writer.truncate();
          writer.commit(Commit.of("test"));
          expected.clear();
        }
        case "optimize" -> writer.maintain(new Maintenance.Optimize());
        case "vacuum" -> writer.maintain(new Maintenance.Vacuum());
        default -> writer.alter(new Alteration.RenameColumn("v", "w"));
      }
      writer.alter(new Alteration.SetProperties(map("maintenance.enabled", "false")));
    }
    List<StoredFile> files = dataFiles();
    warehouse.store.tick();
    assertThat(dataFiles()).isEqualTo(files);
    warehouse.assertBothRead(expected.values());
  }

  @Test
  void aFileThatLostItsStartToVacuumIsNeverCommitted() throws IOException {
    fillUntilDue("format-version", "3");
    List<Path> inputs = Disk.list(warehouse.folder("data"));
    try (TableWriter writer = warehouse.table().writer()) {
      change(writer, 0, 2);
      warehouse.runBackground();
      Path output =
          Disk.list(warehouse.folder("data")).stream()
              .filter(file -> !inputs.contains(file))
              .findFirst()
              .orElseThrow();
      byte[] bytes = Files.readAllBytes(output);
      Files.write(output, Arrays.copyOfRange(bytes, 100, bytes.length));
      writer.commit(Commit.of("test"));
    }
    warehouse.assertBothRead(expected.values());
  }

  @Test
  void oldRowsMoveToNewBucketsWhileWritesGoOn() {
    fillUntilDue("format-version", "3");
    warehouse.alter(new Alteration.SetProperties(map("bucket.num", "3")));
    try (TableWriter writer = warehouse.table().writer()) {
      change(writer, 0, 200);
      warehouse.runBackground();
      writer.commit(Commit.of("test"));
    }
    assertThat(dataFiles()).map(StoredFile::bucket).containsExactlyInAnyOrder(0, 0, 1, 1, 2, 2);
    warehouse.assertBothRead(expected.values());
  }

  @Test
  void shortLivedProcessesCompactAsTheyExit() {
    warehouse.create("id INT key; v INT", "bucket.num", "1");
    for (int id = 0; id < 9; id++) {
      warehouse.commit(Operation.INSERT, id, 1);
      warehouse.reopen();
    }
    assertThat(dataFiles()).map(StoredFile::recordCount).containsExactly(8L, 1L);
  }

  @Test
  void manyDeleteFilesAreMerged() {
    warehouse.create("id INT key; v INT", "bucket.num", "1", "format-version", "2");
    warehouse.commit(Operation.INSERT, numbered(0, 200, 1));
    for (int id = 0; id < 8; id++) {
      warehouse.commit(Operation.DELETE, id);
      warehouse.checkpoint();
    }
    warehouse.runBackground();
    assertThat(warehouse.files(StoredFile.Content.POSITION_DELETES))
        .map(StoredFile::recordCount)
        .containsExactly(8L);
    warehouse.assertBothRead(numbered(8, 200, 1));
  }

  @Test
  void nothingHappensWhenMaintenanceIsOff() {
    fillUntilDue("maintenance.enabled", "false");
    warehouse.runBackground();
    warehouse.reopen();
    assertThat(dataFiles()).hasSize(8);
  }

  private void fillUntilDue(String key, String value) {
    warehouse.create("id INT key; v INT", "bucket.num", "1", key, value);
    for (int file = 0; file < 8; file++) {
      int first = file;
      List<List<Object>> rows =
          IntStream.range(0, 200).mapToObj(i -> row(first + 8 * i, 1)).toList();
      warehouse.commit(Operation.INSERT, rows);
      rows.forEach(row -> expected.put((Integer) row.get(0), row));
    }
  }

  /** Deletes the even ids of a range, and updates the odd ones. */
  private void change(TableWriter writer, int from, int to) {
    for (int id = from; id < to; id += 2) {
      assertThat(write(writer, Operation.DELETE, List.of(row(id)))).isEmpty();
      assertThat(write(writer, Operation.UPDATE, List.of(row(id + 1, 2)))).isEmpty();
      expected.remove(id);
      expected.put(id + 1, row(id + 1, 2));
    }
  }
}
