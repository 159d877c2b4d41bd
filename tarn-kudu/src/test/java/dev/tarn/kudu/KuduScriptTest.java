package dev.tarn.kudu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.store.Table;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.engine.TestWarehouse;
import dev.tarn.engine.script.ScriptRunner;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The engine's SQL scripts, on tables and views in Kudu. */
@ExtendWith(TestCluster.class)
class KuduScriptTest {
  @ParameterizedTest(name = "{0}")
  @MethodSource("dev.tarn.engine.script.Scripts#names")
  void passes(String script, @TempDir Path folder) {
    try (TestWarehouse warehouse = new AllInKudu(folder, "tarn::")) {
      new ScriptRunner(warehouse).run(script);
      for (Table table : warehouse.engine().store().tables()) {
        TableDefinition definition = table.definition();
        assertThat(KuduProperties.isInCluster(definition))
            .as("whether %s is in Kudu", table.name())
            .isEqualTo(
                definition.schema().hasPrimaryKey()
                    && definition.partitioning().fields().isEmpty());
      }
    }
  }
}
