package dev.tarn.kudu;

import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** Tables in Kudu that only Tarn writes, as it does its views. */
class ExclusiveContractTest extends KuduContractTest {
  @Override
  Map<String, String> properties() {
    return Map.of("kudu.exclusive", "true");
  }

  @Override
  Set<Feature> lacks() {
    return EnumSet.complementOf(EnumSet.of(Feature.ATTACHING, Feature.ISOLATION));
  }
}
