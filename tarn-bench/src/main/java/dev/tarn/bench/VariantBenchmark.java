package dev.tarn.bench;

import dev.tarn.bench.TarnSubject.KeyShape;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The standard stream in Tarn alone, with other keys and with partial updates. */
final class VariantBenchmark {
  private VariantBenchmark() {}

  static Map<Target, Double> run(int rows, int rounds) {
    OrderStream whole = new OrderStream(rows, false);
    OrderStream partial = new OrderStream(rows, true);
    Race race =
        new Race()
            .add("BIGINT key", () -> whole.rate(tarn(KeyShape.BIGINT)))
            .add("Text key", () -> whole.rate(tarn(KeyShape.TEXT)))
            .add("Key of two columns", () -> whole.rate(tarn(KeyShape.TWO_COLUMNS)))
            .add("Updates of two columns", () -> partial.rate(tarn(KeyShape.BIGINT)));
    List<Double> rates = List.copyOf(race.run(rounds, "Changes/s").values());
    return Map.of(
        Target.TEXT_KEY, rates.get(1) / rates.get(0),
        Target.TWO_COLUMN_KEY, rates.get(2) / rates.get(0),
        Target.PARTIAL_UPDATES, rates.get(3) / rates.get(0));
  }

  private static Function<Path, Subject> tarn(KeyShape key) {
    return folder -> new TarnSubject(folder, key, Map.of());
  }
}
