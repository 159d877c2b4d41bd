package dev.tarn.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What ten times the rows do to the time of a load, and to that of a fixed batch of changes. */
final class ScaleBenchmark {
  // Few enough that the smaller table is not busy applying deletes, which would flatter the larger.
  private static final int BATCHES = 5;

  private ScaleBenchmark() {}

  private record Times(double load, double batch) {
    static Times median(List<Times> rounds) {
      return new Times(
          Measure.median(rounds.stream().map(Times::load).toList()),
          Measure.median(rounds.stream().map(Times::batch).toList()));
    }
  }

  static Map<Target, Double> run(long rows, int rounds) {
    measure(rows);
    List<Times> smaller = new ArrayList<>();
    List<Times> larger = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      smaller.add(measure(rows));
      larger.add(measure(10 * rows));
    }
    Times small = Times.median(smaller);
    Times large = Times.median(larger);
    Measure.header("Rows", "Load, s", "100,000 updates, ms");
    Measure.row(rows, small.load(), 1000 * small.batch());
    Measure.row(10 * rows, large.load(), 1000 * large.batch());
    return Map.of(
        Target.LOAD_GROWTH, large.load() / small.load(),
        Target.BATCH_GROWTH, large.batch() / small.batch());
  }

  private static Times measure(long rows) {
    return Measure.inFolder(
        folder -> {
          try (LargeTable table = new LargeTable(folder, rows, rows / OrderStream.COMMIT_ROWS)) {
            double load = table.load();
            Measure.settle();
            double batch = Measure.median(Stream.generate(table::update).limit(BATCHES).toList());
            table.requireExact();
            return new Times(load, batch);
          }
        });
  }
}
