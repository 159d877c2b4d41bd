package dev.tarn.bench;

import static java.util.Objects.requireNonNull;

import dev.tarn.kudulocal.LocalKudu;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The standard stream in Tarn and in other systems, in turn. */
final class PeerBenchmark {
  private static final String TARN = "Tarn";
  private static final int KUDU_FLUSH_ROWS = 10_000;

  private PeerBenchmark() {}

  /** The other systems. */
  enum Peer {
    ICEBERG_TUNED("Iceberg's equality writer, tuned", Target.ICEBERG_TUNED),
    ICEBERG("Iceberg's equality writer", Target.ICEBERG),
    PAIMON("Paimon", Target.PAIMON),
    KUDU("Kudu", Target.KUDU),
    FLUSS("Fluss", Target.FLUSS);

    private final String title;
    private final Target target;

    Peer(String title, Target target) {
      this.title = title;
      this.target = target;
    }
  }

  /** Servers last through all rounds, so that they warm up too. Each round has a new table. */
  static Map<Target, Double> run(
      Path folder, Set<Peer> peers, int rows, int rounds, @Nullable Path chart)
      throws IOException, InterruptedException {
    OrderStream stream = new OrderStream(rows, false);
    try (LocalKudu kudu = peers.contains(Peer.KUDU) ? LocalKudu.start(1) : null;
        FlussCluster fluss = peers.contains(Peer.FLUSS) ? FlussCluster.start(folder) : null) {
      Race race = new Race();
      race.add(
          TARN,
          () -> stream.rate(own -> new TarnSubject(own, TarnSubject.KeyShape.BIGINT, Map.of())));
      peers.forEach(peer -> race.add(peer.title, () -> stream.rate(opener(peer, kudu, fluss))));
      Map<String, Double> rates = race.run(rounds, "Changes/s");
      if (chart != null) {
        Files.writeString(chart, BarChart.svg("Changes a second on the standard stream", rates));
      }
      return peers.stream()
          .collect(
              Collectors.toMap(
                  peer -> peer.target,
                  peer -> requireNonNull(rates.get(TARN)) / requireNonNull(rates.get(peer.title))));
    }
  }

  private static Function<Path, Subject> opener(
      Peer peer, @Nullable LocalKudu kudu, @Nullable FlussCluster fluss) {
    return switch (peer) {
      case PAIMON -> PaimonSubject::new;
      case ICEBERG -> folder -> new IcebergSubject(folder, IcebergSubject.Setup.STOCK);
      case ICEBERG_TUNED -> folder -> new IcebergSubject(folder, IcebergSubject.Setup.TUNED);
      case KUDU ->
          unused -> new BareKuduSubject(new KuduOrders(requireNonNull(kudu), KUDU_FLUSH_ROWS));
      case FLUSS ->
          unused -> new FlussSubject(requireNonNull(fluss), FlussSubject.Kind.PRIMARY_KEY);
    };
  }
}
