package dev.tarn.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Changes per second on the standard stream. The first of the contenders is the yardstick. */
final class StreamBenchmark {
  private static final int WARM_UP_ROWS = 1_000_000;

  private StreamBenchmark() {}

  record Contender(String name, boolean partialUpdates, Function<Path, Subject> open) {
    static Contender tarn(String name, TarnSubject.KeyShape key, boolean partialUpdates) {
      return new Contender(name, partialUpdates, folder -> new TarnSubject(folder, key, Map.of()));
    }

    double run(int rows) {
      OrderStream stream = new OrderStream(rows, partialUpdates);
      return Measure.inFolder(
          folder -> {
            try (Subject subject = open.apply(folder)) {
              return stream.applyTo(subject);
            }
          });
    }
  }

  static void variants(int rows, int rounds) {
    compare(
        rows,
        rounds,
        List.of(
            Contender.tarn("BIGINT key", TarnSubject.KeyShape.BIGINT, false),
            Contender.tarn("Text key", TarnSubject.KeyShape.TEXT, false),
            Contender.tarn("Key of two columns", TarnSubject.KeyShape.TWO_COLUMNS, false),
            Contender.tarn("Updates of two columns", TarnSubject.KeyShape.BIGINT, true)));
  }

  static void compare(int rows, int rounds, List<Contender> contenders) {
    contenders.forEach(contender -> contender.run(Math.min(rows, WARM_UP_ROWS)));
    List<List<Double>> rates =
        contenders.stream().<List<Double>>map(unused -> new ArrayList<>()).toList();
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < contenders.size(); i++) {
        rates.get(i).add(contenders.get(i).run(rows));
      }
    }
    Measure.header("Writer", "Changes/s, median", "Lowest", "Highest", "Ratio");
    for (int i = 0; i < contenders.size(); i++) {
      List<Double> measured = rates.get(i);
      Measure.row(
          contenders.get(i).name(),
          Measure.median(measured),
          Collections.min(measured),
          Collections.max(measured),
          Measure.median(measured) / Measure.median(rates.get(0)));
    }
  }
}
