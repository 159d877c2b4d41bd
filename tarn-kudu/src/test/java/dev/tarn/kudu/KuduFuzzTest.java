package dev.tarn.kudu;

import dev.tarn.engine.TestWarehouse;
import dev.tarn.engine.routing.RoutingFuzzTest;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtendWith;

/** The engine's random schemas, views, changes and queries, on tables and views in Kudu. */
@ExtendWith(TestCluster.class)
class KuduFuzzTest extends RoutingFuzzTest {
  @Override
  protected TestWarehouse warehouse(Path folder) {
    return new AllInKudu(folder, folder.getFileName() + "::");
  }

  @Override
  protected int defaultQueries() {
    return 500;
  }
}
