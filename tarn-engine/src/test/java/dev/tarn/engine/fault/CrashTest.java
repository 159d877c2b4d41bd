package dev.tarn.engine.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.fault.Ledger.Content;
import dev.tarn.engine.fault.Ledger.Work;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cuts the power at the steps by which statements change the disk. */
class CrashTest {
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

  @Test
  void whatWasAcknowledgedIsThereOnceAndTheRestWhollyOrNotAtAll() throws IOException {
    try (PowerCuts cuts = new PowerCuts(temp)) {
      cuts.during("the first start", CrashTest::startsAfresh);
      try (Ledger ledger = new Ledger(cuts.warehouse())) {
        cuts.during("the set-up", null);
        ledger.create(2 + (int) (PowerCuts.SEED % 2));
        Content content = Content.START;
        for (Work work : SCRIPT) {
          Content before = content;
          Content after = work.effect.apply(before);
          cuts.during(work.name(), folder -> holds(folder, before, after));
          ledger.run(work.sql);
          cuts.after(work.name(), folder -> holds(folder, after));
          content = after;
        }
      }
      assertThat(cuts.checkAll()).isGreaterThan(SCRIPT.size());
    }
  }

  private static void startsAfresh(Path folder) {
    try (Ledger ledger = new Ledger(folder)) {
      ledger.create(3);
      assertThat(ledger.content()).isEqualTo(Content.START);
    }
  }

  private static void holds(Path folder, Content... allowed) {
    try (Ledger reopened = new Ledger(folder)) {
      assertThat(reopened.content()).isIn(List.of(allowed));
      reopened.goOn();
    }
  }
}
