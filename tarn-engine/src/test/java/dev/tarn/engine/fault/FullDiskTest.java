package dev.tarn.engine.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.fault.Ledger.Content;
import dev.tarn.engine.fault.Ledger.Work;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.DiskEvents;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Fails the steps by which statements change the disk, once or until the statement ends, and goes
 * on in the same process. {@code -Dfault.every=1} takes every step.
 */
class FullDiskTest {
  private static final int EVERY = Integer.getInteger("fault.every", 20);
  private static final long SEED = Long.getLong("fault.seed", 1);

  @TempDir Path folder;
  private final Random random = new Random(SEED);
  private Ledger ledger;
  private Content content = Content.START;

  @AfterEach
  void stopListening() {
    Disk.listen(DiskEvents.NONE);
  }

  @Test
  void aStatementFailsClearlyOrHappensAndTheNextOneWorks() {
    ledger = new Ledger(folder);
    ledger.create(2 + (int) (SEED % 2));
    int faults = 0;
    for (Work work : Work.values()) {
      for (int step = random.nextInt(Math.min(EVERY, 3));
          strike(work, step);
          step += 1 + random.nextInt(EVERY)) {
        faults++;
      }
    }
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
    boolean lasting = random.nextBoolean();
    AtomicInteger steps = new AtomicInteger();
    Disk.listen(
        (kind, path) -> {
          int number = steps.getAndIncrement();
          if (number == step || (lasting && number > step)) {
            throw new IOException("No space left on device");
          }
        });
    Content after = work.effect.apply(content);
    List<Content> allowed = List.of(after);
    String moment = work + " at step " + step + (lasting ? " and later" : "");
    try {
      ledger.run(work.sql);
    } catch (TarnException e) {
      moment += ": " + e.getMessage();
      assertThat(e.code()).as(moment).isIn(ErrorCode.STORAGE_FAILED, ErrorCode.COMMIT_UNKNOWN);
      allowed = e.code() == ErrorCode.COMMIT_UNKNOWN ? List.of(content, after) : List.of(content);
    }
    stopListening();
    content = ledger.content();
    assertThat(content).as(moment).isIn(allowed);
    return steps.get() > step;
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
