package dev.tarn.engine.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.fault.Ledger.Content;
import dev.tarn.engine.fault.Ledger.Work;
import dev.tarn.engine.fault.VolatileDisk.Loss;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.DiskEvents;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Cuts the power at the steps by which statements change the disk. Each crash is opened in another
 * folder. {@code -Dfault.every=1} takes every step, in each way of losing what was not synced.
 */
class CrashTest {
  private static final int EVERY = Integer.getInteger("fault.every", 20);
  private static final long SEED = Long.getLong("fault.seed", 1);

  private static final List<Work> SCRIPT =
      List.of(
          Work.LOGGED_UPDATE,
          Work.LOGGED_APPEND,
          Work.LOGGED_UPDATE,
          Work.REFRESH,
          Work.LARGE_UPDATE,
          Work.LARGE_APPEND,
          Work.LOGGED_UPDATE,
          Work.CHECKPOINT,
          Work.COMPACTION,
          Work.THREE_BUCKETS,
          Work.LOGGED_UPDATE,
          Work.COMPACTION,
          Work.FULL_REFRESH,
          Work.COPY,
          Work.VACUUM,
          Work.DROP,
          Work.LOGGED_APPEND);

  @TempDir Path temp;
  private final Random random = new Random(SEED);
  private final List<Crash> crashes = new ArrayList<>();
  private VolatileDisk disk;
  private Set<Content> allowed;
  private String doing;

  private record Crash(Path folder, String moment, Set<Content> allowed) {}

  @AfterEach
  void stopListening() {
    Disk.listen(DiskEvents.NONE);
  }

  @Test
  void whatWasAcknowledgedIsThereOnceAndTheRestWhollyOrNotAtAll() throws IOException {
    Path root = temp.toRealPath().resolve("warehouse");
    disk = new VolatileDisk(root);
    Disk.listen(this::step);
    Content content = Content.START;
    try (Ledger ledger = new Ledger(root)) {
      ledger.create(2 + (int) (SEED % 2));
      for (Work work : SCRIPT) {
        doing = work.name();
        allowed = Set.copyOf(List.of(content, work.effect.apply(content)));
        ledger.run(work.sql);
        content = work.effect.apply(content);
        allowed = Set.of(content);
        crash("its end", Loss.ALL);
      }
      doing = "closing";
    }
    stopListening();
    Disk.delete(root);

    assertThat(crashes).hasSizeGreaterThan(SCRIPT.size());
    for (Crash crash : crashes) {
      try (Ledger reopened = new Ledger(crash.folder())) {
        assertThat(reopened.content()).isIn(crash.allowed());
        reopened.goOn();
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("After a crash in " + crash.moment(), e);
      }
    }
  }

  private synchronized void step(DiskEvents.Step step, Path path) throws IOException {
    disk.on(step, path);
    for (Loss loss : Loss.values()) {
      if (allowed != null && random.nextInt(EVERY == 1 ? 1 : 3 * EVERY) == 0) {
        crash(step + " of " + path, loss);
      }
    }
  }

  private void crash(String moment, Loss loss) throws IOException {
    Path folder = temp.resolve("crash " + crashes.size());
    disk.copyTo(folder, loss, random);
    crashes.add(new Crash(folder, doing + ", at " + moment + ", losing " + loss, allowed));
  }
}
