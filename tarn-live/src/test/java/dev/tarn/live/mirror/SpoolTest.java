package dev.tarn.live.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpoolTest {
  @TempDir Path folder;

  /** One change for each letter, whose coordinate it is. */
  private Spool spool(String coordinates, ChangePosition next) throws IOException {
    Spool spool = new Spool("name", "key", folder.resolve(coordinates), next);
    for (int i = 0; i < coordinates.length(); i++) {
      spool.add(EventJson.truncate("a.b", "mysql"));
      spool.place(coordinates.substring(i, i + 1), "");
    }
    spool.finish();
    return spool;
  }

  @Test
  void aReplaySkipsExactlyWhatATableHasHoweverItIsCutIntoPolls() throws IOException {
    String log = "abbbbcdd";
    for (int committed = 1; committed <= log.length(); committed++) {
      for (int cut = 1; cut < log.length(); cut++) {
        try (Spool whole = spool(log, new ChangePosition("", 0));
            Spool first = spool(log.substring(0, cut), new ChangePosition("", 0));
            Spool second = spool(log.substring(cut), first.next())) {
          String position = whole.position(committed, 0);

          assertThat(first.heldUpTo(position)).isEqualTo(Math.min(committed, cut));
          assertThat(second.heldUpTo(position)).isEqualTo(Math.max(0, committed - cut));
        }
      }
    }
  }
}
