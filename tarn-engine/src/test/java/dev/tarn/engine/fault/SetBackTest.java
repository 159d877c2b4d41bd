package dev.tarn.engine.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.fault.Ledger.Work;
import dev.tarn.lake.io.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table that goes back to an earlier state gives its version numbers out again. */
class SetBackTest {
  private static final String STATE = "SELECT state FROM sys.views";

  @TempDir Path temp;

  @Test
  void aViewIsStaleOnceTheLoggedCommitsThatItSawAreGivenUp() throws IOException {
    Path copy = temp.resolve("copy");
    try (Ledger ledger = new Ledger(temp.resolve("warehouse"))) {
      ledger.create(3);
      ledger.run(Work.LOGGED_UPDATE.sql + ";" + Work.REFRESH.sql);
      VolatileDisk.copy(temp.resolve("warehouse"), copy);
    }
    Disk.list(Ledger.folderOf(copy, "t").resolve("_log")).forEach(Disk::delete);

    try (Ledger ledger = new Ledger(copy)) {
      for (long sum = 100; sum <= 200; sum += 100) {
        ledger.run("UPDATE t SET v = v + 100 WHERE id = 7");
        assertThat(ledger.content().sum()).isEqualTo(sum);
        assertThat(ledger.run(STATE)).containsExactly(List.of("STALE"));
      }
      ledger.goOn();
      ledger.run(Work.CHECKPOINT.sql + ";" + Work.COMPACTION.sql);
      assertThat(ledger.run(STATE)).containsExactly(List.of("FRESH"));
    }
  }

  @Test
  void anOlderCatalogNeverLaysALaterLogOverOtherRows() throws IOException {
    Path root = temp.resolve("warehouse");
    try (Ledger ledger = new Ledger(root)) {
      ledger.create(3);
    }
    Files.copy(root.resolve("catalog.db"), temp.resolve("older"));
    try (Ledger ledger = new Ledger(root)) {
      ledger.run(Work.LARGE_UPDATE.sql + ";" + Work.LOGGED_UPDATE.sql);
    }
    Files.copy(
        temp.resolve("older"), root.resolve("catalog.db"), StandardCopyOption.REPLACE_EXISTING);

    try (Ledger ledger = new Ledger(root)) {
      assertThatThrownBy(() -> ledger.run("UPDATE t SET v = 1000"))
          .isInstanceOfSatisfying(
              TarnException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.DATA_DAMAGED))
          .hasMessageContainingAll("older than its log", "2.log", "above 1");
      assertThat(ledger.content().sum()).isZero();

      Disk.list(Ledger.folderOf(root, "t").resolve("_log")).forEach(Disk::delete);
      ledger.run("UPDATE t SET v = 1000");
      assertThat(ledger.goOn().sum()).isEqualTo(60_005);
    }
  }
}
