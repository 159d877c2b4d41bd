package dev.tarn.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** Systems that do the same work in turn. */
final class Race {
  // On two cores, the JIT compiler is still at work through the second.
  private static final int WARM_UP_ROUNDS = 2;

  private final Map<String, DoubleSupplier> entrants = new LinkedHashMap<>();

  /** {@code rate} does the work once, checks it, and returns its speed. */
  Race add(String name, DoubleSupplier rate) {
    entrants.put(name, rate);
    return this;
  }

  /** Warms up, runs the timed rounds, prints the table, and returns each entrant's median. */
  Map<String, Double> run(int rounds, String unit) {
    Map<String, List<Double>> rates = new LinkedHashMap<>();
    for (int round = -WARM_UP_ROUNDS; round < rounds; round++) {
      for (Map.Entry<String, DoubleSupplier> entrant : entrants.entrySet()) {
        double rate = entrant.getValue().getAsDouble();
        if (round >= 0) {
          rates.computeIfAbsent(entrant.getKey(), unused -> new ArrayList<>()).add(rate);
        }
      }
    }
    return print(rates, unit);
  }

  /** Prints two systems' rates, and returns Tarn's as a share of the peer's. */
  static double share(String unit, String peer, List<Double> theirs, List<Double> ours) {
    Map<String, List<Double>> rates = new LinkedHashMap<>(Map.of(peer, theirs));
    rates.put("Tarn", ours);
    print(rates, unit);
    return Measure.median(ours) / Measure.median(theirs);
  }

  private static Map<String, Double> print(Map<String, List<Double>> rates, String unit) {
    Map<String, Double> medians = new LinkedHashMap<>();
    rates.forEach((name, measured) -> medians.put(name, Measure.median(measured)));
    double first = medians.values().iterator().next();
    Measure.header("System", unit + ", median", "Lowest", "Highest", "Share of the first");
    rates.forEach(
        (name, measured) ->
            Measure.row(
                name,
                Measure.median(measured),
                Collections.min(measured),
                Collections.max(measured),
                Measure.median(measured) / first));
    return medians;
  }
}
