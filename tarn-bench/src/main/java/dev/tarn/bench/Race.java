package dev.tarn.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleSupplier;

/** Systems that do the same work in turn, and how many times faster the first is than each. */
final class Race {
  private final List<Entrant> entrants = new ArrayList<>();

  private record Entrant(String name, DoubleSupplier rate, List<Double> rates) {}

  /** {@code rate} does the work once, checks it, and returns its speed. */
  void add(String name, DoubleSupplier rate) {
    entrants.add(new Entrant(name, rate, new ArrayList<>()));
  }

  /** Runs one round to warm up, then the timed ones, and prints the table. */
  void run(int rounds, String unit) {
    for (int round = -1; round < rounds; round++) {
      for (Entrant entrant : entrants) {
        double rate = entrant.rate().getAsDouble();
        if (round >= 0) {
          entrant.rates().add(rate);
        }
      }
    }
    Entrant first = entrants.get(0);
    Measure.header("Writer", unit + ", median", "Lowest", "Highest", first.name() + "'s lead");
    for (Entrant entrant : entrants) {
      List<Double> rates = entrant.rates();
      Measure.row(
          entrant.name(),
          Measure.median(rates),
          Collections.min(rates),
          Collections.max(rates),
          Measure.median(first.rates()) / Measure.median(rates));
    }
  }
}
