package dev.tarn.bench;

import static java.util.Objects.requireNonNull;

import dev.tarn.bench.StreamBenchmark.Contender;
import dev.tarn.kudulocal.LocalKudu;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The standard stream in Tarn and in other systems, in turn. */
final class PeerBenchmark {
  private static final int KUDU_FLUSH_ROWS = 10_000;

  private PeerBenchmark() {}

  /** The other systems. */
  enum Peer {
    PAIMON("Paimon"),
    ICEBERG("Iceberg's equality writer"),
    ICEBERG_TUNED("Iceberg's equality writer, tuned"),
    KUDU("Kudu"),
    FLUSS("Fluss");

    private final String title;

    Peer(String title) {
      this.title = title;
    }
  }

  /** Servers last through all rounds, so that they warm up too. Each round has a new table. */
  static void run(Path folder, Set<Peer> peers, int rows, int rounds)
      throws IOException, InterruptedException {
    try (LocalKudu kudu = peers.contains(Peer.KUDU) ? LocalKudu.start(1) : null;
        FlussCluster fluss = peers.contains(Peer.FLUSS) ? FlussCluster.start(folder) : null) {
      Race race = new Race();
      race.add("Tarn", () -> Contender.tarn("Tarn", TarnSubject.KeyShape.BIGINT, false).run(rows));
      for (Peer peer : peers) {
        race.add(
            peer.title,
            () -> new Contender(peer.title, false, opener(peer, kudu, fluss)).run(rows));
      }
      race.run(rounds, "Changes/s");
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
