package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens, in another folder, a warehouse that release 0.1.0 wrote. Its last writer was killed, so
 * one update is only in the log. The archive is never written again.
 */
class ReleasedWarehouseTest {
  @TempDir Path folder;

  @BeforeEach
  void unpack() throws IOException {
    try (ZipInputStream zip =
        new ZipInputStream(getClass().getResourceAsStream("/released/0.1.0.zip"))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        if (entry.isDirectory()) {
          Files.createDirectories(folder.resolve(entry.getName()));
        } else {
          Files.copy(zip, folder.resolve(entry.getName()));
        }
      }
    }
  }

  @Test
  void itOpensWhole() {
    // Ids 0 to 299 less every tenth, each with its last two digits as the amount, and 1 set to
    // 1000.
    assertThat(rows("SELECT count(*), sum(amount), sum(qty), max(tags[1]) FROM orders"))
        .containsExactly("270,14499.00,270,t1");
    assertThat(rows("SELECT count(*) FROM large")).containsExactly("136");
    assertThat(rows("FROM plant.readings ORDER BY ALL"))
        .containsExactly("a,2024,1.5", "a,2025,2.5", "b,2026,8.0");
    assertThat(rows("SELECT n, page FROM clicks ORDER BY n")).containsExactly("1,home", "2,cart");
    assertThat(rows("SELECT table_name, line FROM sys.errors")).containsExactly("clicks,4");
    assertThat(rows("SELECT name, role FROM sys.users")).containsExactly("ann,writer");
    assertThat(rows("SELECT name, state FROM sys.views ORDER BY 1"))
        .containsExactly("middle,FRESH", "steps,FRESH", "totals,STALE");
    assertThat(rows("EXPLAIN SELECT max(amount) FROM orders"))
        .contains("view,totals,\"stale, corrected with 1 change\"");
    assertThat(rows("SELECT max(amount) FROM orders")).containsExactly("1000.00");
  }

  @Test
  void itTakesWritesRefreshesAndUpkeep() {
    rows(
        "DELETE FROM orders WHERE id = 1; UPSERT INTO plant.readings VALUES ('a', 2024, 10); INSERT INTO clicks VALUES (3, 'pay');"
            + "OPTIMIZE orders; REFRESH ANALYTICAL VIEWS; VACUUM orders");
    assertThat(rows("SELECT sum(total), max(top) FROM totals")).containsExactly("13499.00,99.00");
    assertThat(rows("FROM steps ORDER BY site")).containsExactly("a,12.5", "b,8.0");
    assertThat(rows("SELECT last_refresh_mode FROM sys.views WHERE name = 'totals'"))
        .containsExactly("INCREMENTAL");
    assertThat(Invocation.of(folder.resolve("warehouse"), "check").out()).endsWith("No faults.\n");
  }

  private List<String> rows(String sql) {
    Invocation run =
        Invocation.of(folder.resolve("warehouse"), "sql", "--format", "csv", "-e", sql);
    assertThat(run.status()).as(run.err()).isZero();
    return run.out().lines().skip(1).toList();
  }
}
