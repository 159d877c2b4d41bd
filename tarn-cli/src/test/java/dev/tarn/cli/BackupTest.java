package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.lake.io.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Backs up and restores as the manual says. */
class BackupTest {
  private static final String TOTALS =
      "SELECT sum(n) AS total, (SELECT count(*) FROM sys.errors) AS errors FROM events";

  @TempDir Path folder;

  @Test
  void aCopyGoesOnFromItsOwnPositionsHereOrElsewhereAndLeavesTheOriginalAlone() throws Exception {
    Path warehouse = folder.resolve("warehouse");
    Path backup = folder.resolve("backup");
    Path elsewhere = folder.resolve("some where else");
    Path file = Files.writeString(folder.resolve("events.csv"), "n\n1\nbad\n2\n");
    sql(warehouse, "CREATE TABLE events (n INT)");
    ingest(warehouse, file);
    sql(
        warehouse,
        "CREATE ANALYTICAL VIEW sums AS SELECT sum(n) AS total FROM events; REFRESH ANALYTICAL VIEWS");
    copy(warehouse, backup);
    Files.writeString(file, "4\n", StandardOpenOption.APPEND);
    ingest(warehouse, file);

    copy(backup, elsewhere);
    assertRestored(elsewhere, file);
    sql(elsewhere, "TRUNCATE events; VACUUM events; DROP ANALYTICAL VIEW sums; DROP TABLE events");
    assertThat(sql(warehouse, TOTALS)).isEqualTo("total,errors\n7,1\n");
    assertThat(Invocation.of(warehouse, "check").status()).isZero();

    Disk.delete(warehouse);
    copy(backup, warehouse);
    assertRestored(warehouse, file);
  }

  private static void assertRestored(Path warehouse, Path file) {
    assertThat(Invocation.of(warehouse, "check").out()).endsWith("No faults.\n");
    assertThat(sql(warehouse, TOTALS)).isEqualTo("total,errors\n3,1\n");
    assertThat(sql(warehouse, "SELECT state FROM sys.views")).isEqualTo("state\nFRESH\n");
    ingest(warehouse, file);
    assertThat(sql(warehouse, TOTALS)).isEqualTo("total,errors\n7,1\n");
  }

  private static void copy(Path from, Path to) throws Exception {
    assertThat(new ProcessBuilder("cp", "-R", from.toString(), to.toString()).start().waitFor())
        .isZero();
  }

  private static void ingest(Path warehouse, Path file) {
    Invocation run = Invocation.of(warehouse, "ingest", "--table", "events", file.toString());
    assertThat(run.status()).as(run.err()).isIn(0, 3);
  }

  private static String sql(Path warehouse, String script) {
    Invocation run = Invocation.of(warehouse, "sql", "--format", "csv", "-e", script);
    assertThat(run.status()).as(run.err()).isZero();
    return run.out();
  }
}
