package dev.tarn.kudu;

import dev.tarn.core.store.Store;
import dev.tarn.core.table.Storage;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tables in Kudu that others may write too. */
@ExtendWith(TestCluster.class)
class KuduContractTest extends StoreContract {
  @Override
  Store wrap(Store embedded) {
    return TestCluster.around(embedded, folder);
  }

  @Override
  Storage storage() {
    return Storage.KUDU;
  }

  @Override
  Set<Feature> lacks() {
    return EnumSet.complementOf(EnumSet.of(Feature.ATTACHING));
  }
}
