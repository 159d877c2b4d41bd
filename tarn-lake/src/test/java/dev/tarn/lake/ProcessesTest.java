package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.assertSameRows;
import static dev.tarn.lake.TestWarehouse.numbered;
import static dev.tarn.lake.TestWarehouse.row;
import static dev.tarn.lake.TestWarehouse.rows;
import static dev.tarn.lake.TestWarehouse.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.TableName;
import java.io.BufferedReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A second JVM on the same warehouse. */
class ProcessesTest extends StoreTest {
  /** Commits row after row with its position, and prints each id once it is acknowledged. */
  static final class EndlessWriter {
    public static void main(String[] arguments) {
      Store store = LakeStore.open(Path.of(arguments[0]));
      TableWriter writer = store.table(TableName.of("t")).orElseThrow().writer();
      for (int id = 0; !System.out.checkError(); id++) {
        write(writer, Operation.INSERT, List.of(row(id, 1)));
        writer.commit(new Commit("test", Map.of("next", Integer.toString(id + 1))));
        System.out.println(id);
        if (id % 5 == 4) {
          writer.maintain(
              id % 20 == 19 ? new Maintenance.Optimize() : new Maintenance.Checkpoint());
          writer.maintain(new Maintenance.Vacuum());
        }
      }
    }
  }

  @Test
  void readersAndOtherTablesWorkBesideAWriterAndItsDeathLosesNothing() throws Exception {
    warehouse.create("id INT key; v INT");
    Process other =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                EndlessWriter.class.getName(),
                warehouse.root.toString())
            .redirectError(folder.resolve("errors").toFile())
            .start();
    int acknowledged = 0;
    try (BufferedReader output = other.inputReader(StandardCharsets.UTF_8)) {
      for (; acknowledged < 60; acknowledged++) {
        assertThat(output.readLine())
            .as(Files.readString(folder.resolve("errors")))
            .isEqualTo("" + acknowledged);
        assertThat(committedRows()).isGreaterThan(acknowledged);
      }
      assertFails(
          warehouse.table()::writer, ErrorCode.TABLE_LOCKED, "Table t", "process " + other.pid());
      try (TableWriter writer =
          warehouse.store.createOnCommit(TableName.of("u"), warehouse.table().definition())) {
        write(writer, Operation.INSERT, List.of(row(1, 1)));
        assertThat(writer.commit(Commit.of("test"))).isOne();
      }
      other.toHandle().destroyForcibly();
      other.waitFor();
      acknowledged += (int) output.lines().count();
    } finally {
      other.destroyForcibly();
    }

    int rows = committedRows();
    assertThat(rows).isBetween(acknowledged, acknowledged + 1);
    warehouse.commit(Operation.DELETE, 0);
    warehouse.assertBothRead(numbered(1, rows, 1));
  }

  @Test
  void aSecondWriterInOneProcessIsToldSo() {
    warehouse.create("id INT key; v INT");
    try (TestWarehouse other = new TestWarehouse(warehouse.root)) {
      try (TableWriter writer = other.table().writer()) {
        assertFails(warehouse.table()::writer, ErrorCode.TABLE_LOCKED, "this process");
      }
      // Each store must notice that the other has made its index stale.
      warehouse.commit(Operation.INSERT, 1, 1);
      other.commit(Operation.UPDATE, 1, 2);
      warehouse.commit(Operation.UPDATE, 1, 3);
      other.assertBothRead(List.of(row(1, 3)));
    }
  }

  /** Checks that the rows are just those that the position says, and counts them. */
  private int committedRows() {
    try (TableVersion version = warehouse.table().current()) {
      int next = Integer.parseInt(version.state().get("next"));
      assertSameRows(rows(version), numbered(0, next, 1));
      return next;
    }
  }
}
