package dev.tarn.engine.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.engine.fault.Ledger.Content;
import dev.tarn.engine.fault.Ledger.Work;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Fails the steps by which statements change the disk, once or until the statement ends, and goes
 * on in the same process. {@code -Dfault.every=1} takes every step.
 */
class FullDiskTest {
  @TempDir Path folder;
  private final Random random = new Random(PowerCuts.SEED);
  private Ledger ledger;
  private Content content = Content.START;

  @Test
  void aFirstStartThatFailedCanBeRepeated() {
    int faults =
        FullDisk.atSteps(
            random,
            step -> {
              Path root = folder.resolve("step " + step);
              FullDisk fault = FullDisk.strike(step, true, () -> new Ledger(root).close());
              try (Ledger second = new Ledger(root)) {
                assertThat(second.run("CREATE TABLE one AS SELECT 1 AS n; FROM one")).hasSize(1);
              }
              return fault.reached();
            });
    assertThat(faults).isPositive();
  }

  @Test
  void aStatementFailsClearlyOrHappensAndTheNextOneWorks() {
    ledger = new Ledger(folder);
    ledger.create(2 + (int) (PowerCuts.SEED % 2));
    int faults = 0;
    for (Work work : Work.values()) {
      faults += FullDisk.atSteps(random, step -> strike(work, step));
    }
    System.out.println(faults + " full disks checked");
    content = ledger.goOn();
    ledger.close();

    assertThat(faults).isGreaterThan(Work.values().length);
    try (Ledger reopened = new Ledger(folder)) {
      assertThat(reopened.content()).isEqualTo(content);
    }
  }

  /** Returns whether the statement got as far as the step. */
  private boolean strike(Work work, int step) {
    prepare(work);
    Content after = work.effect.apply(content);
    FullDisk fault = FullDisk.strike(step, random.nextBoolean(), () -> ledger.run(work.sql));
    List<Content> allowed =
        fault.error() == ErrorCode.COMMIT_UNKNOWN
            ? List.of(content, after)
            : List.of(fault.error() == null ? after : content);
    content = ledger.content();
    assertThat(content).as("%s with %s", work, fault.moment()).isIn(allowed);
    return fault.reached();
  }

  // Each statement must have something to do.
  private void prepare(Work work) {
    List<Work> before =
        switch (work) {
          case LOGGED_APPEND, LARGE_APPEND -> List.of(Work.LOGGED_APPEND);
          case TWO_BUCKETS -> List.of(Work.THREE_BUCKETS);
          case THREE_BUCKETS -> List.of(Work.TWO_BUCKETS, Work.LOGGED_UPDATE);
          case COMPACTION ->
              List.of(
                  random.nextBoolean() ? Work.TWO_BUCKETS : Work.THREE_BUCKETS, Work.LOGGED_UPDATE);
          case VACUUM -> List.of(Work.LARGE_UPDATE, Work.REFRESH);
          case COPY -> List.of(Work.DROP);
          case DROP -> List.of(Work.COPY);
          default -> List.of(Work.LOGGED_UPDATE);
        };
    for (Work each : before) {
      ledger.run(each.sql);
      content = each.effect.apply(content);
    }
  }
}
