package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.assertSameRows;
import static dev.tarn.lake.TestWarehouse.numbered;
import static dev.tarn.lake.TestWarehouse.row;
import static dev.tarn.lake.TestWarehouse.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.DataType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LogTest extends StoreTest {
  private int crashes;

  @BeforeEach
  void createTable() {
    warehouse.create("id INT key; v INT", "bucket.num", "1");
  }

  @Test
  void smallCommitsAreVisibleAtOnceAndMoveToFilesByAgeOrSize() {
    warehouse.commit(Operation.INSERT, 0, 1);
    try (TestWarehouse reader = new TestWarehouse(warehouse.root)) {
      assertThat(reader.rows()).containsExactly(row(0, 1));
    }
    warehouse.store.tick();
    assertThat(dataFiles()).isEmpty();

    warehouse.elapsed = Duration.ofSeconds(30);
    warehouse.store.tick();
    assertThat(dataFiles()).map(StoredFile::recordCount).containsExactly(1L);

    for (int from = 1; from < 1000; from += 100) {
      assertThat(dataFiles()).hasSize(1);
      warehouse.commit(Operation.INSERT, numbered(from, from + 100, 1));
    }
    assertThat(dataFiles()).map(StoredFile::recordCount).containsExactly(1L, 1000L);
  }

  @Test
  void recoveryKeepsWholeCommitsAndCutsATornTail() throws IOException {
    commitWithPosition("1", row(1, 1));
    int first = (int) Files.size(segment(warehouse));
    commitWithPosition("2", row(2, 2));
    int second = (int) Files.size(segment(warehouse));

    for (int length : List.of(0, 10, first - 1, first, first + 19, second - 1, second)) {
      // A file can also have grown without its content reaching the disk.
      int zeros = length % 2 * 100;
      try (TestWarehouse crashed =
          crash(log -> Arrays.copyOf(Arrays.copyOf(log, length), length + zeros))) {
        Files.delete(Path.of(segment(crashed) + ".synced"));
        // These records end in a zero byte, so zeros do complete one that lacks just that.
        int kept =
            length >= second - Math.min(zeros, 1)
                ? 2
                : length >= first - Math.min(zeros, 1) ? 1 : 0;
        try (TableVersion version = crashed.table().current()) {
          assertThat(version.state())
              .isEqualTo(kept == 0 ? Map.of() : Map.of("position", "" + kept));
        }
        assertThat(crashed.commit(Operation.INSERT, 3, 3)).isEqualTo(kept + 1);
        List<List<Object>> expected =
            concat(List.of(row(1, 1), row(2, 2)).subList(0, kept), List.of(row(3, 3)));
        assertSameRows(crashed.rows(), expected);
        crashed.reopen();
        assertSameRows(crashed.rows(), expected);
      }
    }
  }

  @Test
  void aCheckpointedSegmentIsNotReplayed() throws IOException {
    warehouse.commit(Operation.INSERT, 1, 1);
    warehouse.checkpoint();
    warehouse.commit(Operation.INSERT, 2, 2);
    try (TestWarehouse crashed = crash(log -> log)) {
      crashed.assertBothRead(List.of(row(1, 1), row(2, 2)));
      assertThat(crashed.table().history()).map(VersionInfo::version).containsExactly(0L, 1L, 2L);
    }
  }

  @Test
  void damageBeforeLaterCommitsIsAnErrorAndCutsNothing() throws IOException {
    warehouse.commit(Operation.INSERT, 1, 1);
    int first = (int) Files.size(segment(warehouse));
    warehouse.commit(Operation.INSERT, 2, 2);
    try (TestWarehouse crashed =
        crash(
            log -> {
              log[first - 20] ^= 1;
              return log;
            })) {
      assertFails(crashed::rows, ErrorCode.DATA_DAMAGED, "0.log is damaged at byte");
      assertFails(() -> crashed.commit(Operation.INSERT, 3, 3), ErrorCode.DATA_DAMAGED, "damaged");
      assertThat(segment(crashed)).hasSize(Files.size(segment(warehouse)));
    }
  }

  @Test
  void concurrentWritersEachGetAVersion() {
    try (Store store = LakeStore.open(warehouse.root)) {
      Table table = store.table(TableName.of("t")).orElseThrow();
      ExecutorService threads = Executors.newFixedThreadPool(8);
      List<CompletableFuture<Long>> commits =
          IntStream.range(0, 400)
              .mapToObj(
                  id -> CompletableFuture.supplyAsync(() -> insertAndClose(table, id), threads))
              .toList();
      assertThat(commits).map(CompletableFuture::join).doesNotHaveDuplicates().contains(1L, 400L);
      threads.shutdown();
    }
    warehouse.assertBothRead(numbered(0, 400, 1));
  }

  @Test
  void partialUpdatesCountAsTheWideRowsThatTheyBecome() {
    warehouse.alter(new Alteration.AddColumn("wide", DataType.STRING, true, null));
    String wide = "x".repeat(10_000);
    warehouse.commit(
        Operation.INSERT, IntStream.range(0, 10).mapToObj(id -> row(id, 1, wide)).toList());
    warehouse.commit(Operation.UPDATE, numbered(0, 10, 2));
    assertThat(dataFiles()).hasSize(2);
    assertThat(warehouse.rows()).contains(row(9, 2, wide));
  }

  @Test
  void aCommitThatChangesNothingMakesNoVersion() {
    assertThat(commitWithPosition("1", row(1, 1))).isEqualTo(1);
    try (TableWriter writer = warehouse.table().writer()) {
      write(writer, Operation.DELETE_IF_PRESENT, List.of(row(2)));
      assertThat(writer.commit(new Commit("test", Map.of("position", "1")))).isEqualTo(1);
      assertThat(writer.commit(new Commit("test", Map.of("position", "2")))).isEqualTo(2);
    }
  }

  private static long insertAndClose(Table table, int id) {
    try (TableWriter writer = table.writer()) {
      write(writer, Operation.INSERT, List.of(row(id, 1)));
      return writer.commitAndClose(Commit.of("test"));
    }
  }

  private long commitWithPosition(String position, List<Object> row) {
    try (TableWriter writer = warehouse.table().writer()) {
      write(writer, Operation.INSERT, List.of(row));
      return writer.commit(new Commit("test", Map.of("position", position)));
    }
  }

  private TestWarehouse crash(UnaryOperator<byte[]> damage) throws IOException {
    TestWarehouse crashed =
        new TestWarehouse(warehouse.copyTo(folder.resolve("crash " + crashes++)));
    Files.write(segment(crashed), damage.apply(Files.readAllBytes(segment(crashed))));
    return crashed;
  }

  private static Path segment(TestWarehouse warehouse) {
    return warehouse.folder("_log").resolve("0.log");
  }
}
