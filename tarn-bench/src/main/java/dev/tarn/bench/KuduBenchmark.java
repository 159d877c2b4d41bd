package dev.tarn.bench;

import dev.tarn.bench.StreamBenchmark.Contender;
import dev.tarn.kudulocal.LocalKudu;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** The standard stream into a real Kudu master and tablet server on this machine. */
final class KuduBenchmark {
  private KuduBenchmark() {}

  static void run(int rows, int rounds, int bufferRows) {
    try (LocalKudu cluster = LocalKudu.start(1)) {
      Function<Path, KuduOrders> orders = folder -> new KuduOrders(cluster, bufferRows);
      StreamBenchmark.compare(
          rows,
          rounds,
          List.of(
              new Contender(
                  "Bare kudu-client", false, folder -> new BareKuduSubject(orders.apply(folder))),
              new Contender(
                  "Tarn, from batches",
                  false,
                  folder -> new TarnKuduSubject(orders.apply(folder), folder, false)),
              new Contender(
                  "Tarn, from CSV files",
                  false,
                  folder -> new TarnKuduSubject(orders.apply(folder), folder, true))));
    }
  }
}
