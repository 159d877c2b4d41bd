package dev.tarn.bench;

import dev.tarn.kudulocal.LocalKudu;
import java.nio.file.Path;
import java.util.function.Function;

/** The standard stream into a real Kudu master and tablet server on this machine. */
final class KuduBenchmark {
  private KuduBenchmark() {}

  static void run(int rows, int rounds, int bufferRows) {
    try (LocalKudu cluster = LocalKudu.start(1)) {
      Function<Path, KuduOrders> orders = folder -> new KuduOrders(cluster, bufferRows);
      OrderStream stream = new OrderStream(rows, false);
      new Race()
          .add(
              "Bare kudu-client",
              () -> stream.rate(folder -> new BareKuduSubject(orders.apply(folder))))
          .add(
              "Tarn, from batches",
              () -> stream.rate(folder -> new TarnKuduSubject(orders.apply(folder), folder, false)))
          .add(
              "Tarn, from CSV files",
              () -> stream.rate(folder -> new TarnKuduSubject(orders.apply(folder), folder, true)))
          .run(rounds, "Changes/s");
    }
  }
}
