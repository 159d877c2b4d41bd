package dev.tarn.kudu;

import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Store;
import dev.tarn.core.table.Storage;
import java.util.Set;

/** The embedded store, as a warehouse without a cluster has it. */
class EmbeddedContractTest extends StoreContract {
  @Override
  Store wrap(Store embedded) {
    return KuduStore.around(embedded, folder, Settings.NONE);
  }

  @Override
  Storage storage() {
    return Storage.ICEBERG;
  }

  @Override
  Set<Feature> lacks() {
    return Set.of(Feature.ATTACHING);
  }
}
