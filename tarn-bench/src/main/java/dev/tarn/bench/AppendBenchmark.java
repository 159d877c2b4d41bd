package dev.tarn.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The standard stream's load, appended to a log table in Fluss and in Tarn. */
final class AppendBenchmark {
  private AppendBenchmark() {}

  static Map<Target, Double> run(Path folder, int rows, int rounds)
      throws IOException, InterruptedException {
    OrderStream stream = new OrderStream(rows, false);
    Measure.Work<Double> tarn =
        warehouse -> rate(stream, new TarnSubject(warehouse, TarnSubject.KeyShape.NONE, Map.of()));
    try (FlussCluster cluster = FlussCluster.start(folder)) {
      Race race =
          new Race()
              .add("Tarn", () -> Measure.inFolder(tarn))
              .add("Fluss", () -> rate(stream, new FlussSubject(cluster, FlussSubject.Kind.LOG)));
      List<Double> rates = List.copyOf(race.run(rounds, "Rows/s").values());
      return Map.of(Target.APPENDS, rates.get(0) / rates.get(1));
    }
  }

  private static double rate(OrderStream stream, Subject subject) {
    try (subject) {
      int rows = stream.commitsPerPhase() * OrderStream.COMMIT_ROWS;
      Checksum expected = new Checksum();
      IntStream.range(0, rows).mapToObj(stream::order).forEach(expected::add);
      List<Runnable> commits =
          IntStream.range(0, stream.commitsPerPhase())
              .mapToObj(commit -> subject.prepare(stream, commit))
              .toList();
      Measure.settle();
      double seconds = Measure.seconds(() -> commits.forEach(Runnable::run));
      subject.readBack().requireEqual(expected, subject.getClass().getSimpleName());
      return rows / seconds;
    }
  }
}
