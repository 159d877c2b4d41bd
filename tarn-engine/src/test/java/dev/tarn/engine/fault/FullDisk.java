package dev.tarn.engine.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.DiskEvents;
import java.io.IOException;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;

/**
 * Fails a step by which work changes the disk, once or until the work ends.
 *
 * @param reached whether the work got as far as the step
 * @param error what the work failed with, or null if it succeeded
 */
public record FullDisk(boolean reached, ErrorCode error, String moment) {
  /** Tries a seeded sample of steps, until one is not reached. Returns how many were. */
  public static int atSteps(Random random, IntPredicate strike) {
    int faults = 0;
    for (int step = random.nextInt(Math.min(PowerCuts.EVERY, 3));
        strike.test(step);
        step += 1 + random.nextInt(PowerCuts.EVERY)) {
      faults++;
    }
    return faults;
  }

  /** Runs the work, and checks that it fails clearly if at all. */
  public static FullDisk strike(int step, boolean lasting, Runnable work) {
    AtomicInteger steps = new AtomicInteger();
    Disk.listen(
        (kind, path) -> {
          int number = steps.getAndIncrement();
          if (number == step || (lasting && number > step)) {
            throw new IOException("No space left on device");
          }
        });
    String moment = "a full disk at step " + step + (lasting ? " and later" : "");
    try {
      work.run();
      return new FullDisk(steps.get() > step, null, moment);
    } catch (RuntimeException failure) {
      TarnException e = TarnException.from(failure);
      moment += ": " + e.getMessage();
      assertThat(e.code()).as(moment).isIn(ErrorCode.STORAGE_FAILED, ErrorCode.COMMIT_UNKNOWN);
      assertThat(steps.get()).as(moment).isGreaterThan(step);
      return new FullDisk(true, e.code(), moment);
    } finally {
      Disk.listen(DiskEvents.NONE);
    }
  }
}
