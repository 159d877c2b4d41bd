package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.Operation;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.TableWriter;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillTest {
  @Test
  void nothingOfASpilledRowShowsInTheRowThatTakesItsRoom(@TempDir Path folder) {
    List<List<Object>> rows =
        List.of(
            row(1, 7L, "a long text", row(1, null, 3)),
            row(2, null, null, null),
            row(3, 8L, "b", row(null, 5)),
            row(4, 9L, "", row()));
    try (TestWarehouse warehouse = new TestWarehouse(folder, 100, 1)) {
      try (TableWriter writer =
          warehouse.create("id INT key; n BIGINT; note STRING; items INT[]").writer()) {
        rows.forEach(row -> TestWarehouse.write(writer, Operation.INSERT, List.of(row)));
        writer.commit(Commit.of("test"));
      }
      assertThat(warehouse.rows()).containsExactlyInAnyOrderElementsOf(rows);
    }
  }
}
