package dev.tarn.bench;

import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The standard stream: a load of inserts, then as many changes, of which 80% update, 10% insert and
 * 10% delete, on uniformly chosen keys. It is the same in every run.
 */
final class OrderStream {
  static final int COMMIT_ROWS = 100_000;

  private final int loadRows;
  private final boolean partialUpdates;
  private final Kind[] kinds;
  private final int[] ids;
  private final Checksum expected = new Checksum();

  /** What a change does. */
  enum Kind {
    INSERT,
    UPDATE,
    DELETE
  }

  /** With partial updates, an update gives only the status and the amount. */
  OrderStream(int loadRows, boolean partialUpdates) {
    this.loadRows = loadRows;
    this.partialUpdates = partialUpdates;
    this.kinds = new Kind[2 * loadRows];
    this.ids = new int[kinds.length];
    int[] whole = new int[kinds.length];
    int[] last = new int[kinds.length];
    int[] live = new int[kinds.length];
    int liveCount = 0;
    int nextId = 0;
    SplittableRandom random = new SplittableRandom(1);
    for (int change = 0; change < kinds.length; change++) {
      int dice = change < loadRows ? 0 : random.nextInt(10);
      Kind kind = dice == 0 ? Kind.INSERT : dice == 1 ? Kind.DELETE : Kind.UPDATE;
      if (kind == Kind.INSERT) {
        live[liveCount++] = nextId++;
      }
      int at = kind == Kind.INSERT ? liveCount - 1 : random.nextInt(liveCount);
      int id = live[at];
      if (kind == Kind.DELETE) {
        live[at] = live[--liveCount];
      }
      kinds[change] = kind;
      ids[change] = id;
      last[id] = change;
      whole[id] = isPartial(change) ? whole[id] : change;
    }
    for (int i = 0; i < liveCount; i++) {
      expected.add(Order.of(live[i], whole[live[i]], last[live[i]]));
    }
  }

  /** How many commits the load has, and also the timed changes. */
  int commitsPerPhase() {
    return loadRows / COMMIT_ROWS;
  }

  /** The numbers of one commit's changes. */
  IntStream changesOf(int commit) {
    return IntStream.range(commit * COMMIT_ROWS, (commit + 1) * COMMIT_ROWS);
  }

  /** The rows that the whole stream leaves. */
  Checksum expected() {
    return expected;
  }

  Kind kind(int change) {
    return kinds[change];
  }

  boolean isPartial(int change) {
    return partialUpdates && kinds[change] == Kind.UPDATE;
  }

  Order order(int change) {
    return Order.of(ids[change], change, change);
  }

  /** {@link #applyTo} a subject that is opened in a new folder. */
  double rate(Function<Path, Subject> open) {
    return Measure.inFolder(
        folder -> {
          try (Subject subject = open.apply(folder)) {
            return applyTo(subject);
          }
        });
  }

  /**
   * Applies the stream, checks the rows that it leaves, and returns the timed changes per second.
   */
  double applyTo(Subject subject) {
    for (int commit = 0; commit < commitsPerPhase(); commit++) {
      subject.prepare(this, commit).run();
    }
    List<Runnable> commits =
        IntStream.range(commitsPerPhase(), 2 * commitsPerPhase())
            .mapToObj(commit -> subject.prepare(this, commit))
            .toList();
    Measure.settle();
    double seconds = Measure.seconds(() -> commits.forEach(Runnable::run));
    subject.readBack().requireEqual(expected, subject.getClass().getSimpleName());
    return loadRows / seconds;
  }
}
