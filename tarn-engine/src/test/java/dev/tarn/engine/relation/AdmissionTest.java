package dev.tarn.engine.relation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.store.Table;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.TestWarehouse;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdmissionTest {
  @Test
  void thoseThatWaitTogetherShareAVersionAndLaterOnesSeeLaterCommits(@TempDir Path folder)
      throws Exception {
    try (TestWarehouse warehouse = new TestWarehouse(folder)) {
      warehouse.run("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
      Table table = warehouse.engine().store().table(TableName.of("t")).orElseThrow();
      Cohort together = new Cohort().join().join();
      assertThat(together.version(table).rowCount()).isEqualTo(1);
      together.leave();
      warehouse.run("INSERT INTO t VALUES (2)");
      assertThat(together.version(table).rowCount()).isEqualTo(1);
      together.leave();

      Admission admission = new Admission(1);
      Cohort first = admission.enter().cohort();
      assertThat(first.version(table).rowCount()).isEqualTo(2);
      warehouse.run("INSERT INTO t VALUES (3)");
      // The first turn is never closed, as with a query that runs for long.
      Cohort second = admission.enter().cohort();
      assertThat(second.version(table).rowCount()).isEqualTo(3);
      first.leave();
      second.leave();
    }
  }
}
