package dev.tarn.engine.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.fault.Ledger.Content;
import dev.tarn.engine.fault.Ledger.Work;
import dev.tarn.lake.io.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Files that are missing, damaged or read-only: a clear error or the right answer, and recovery.
 */
class DamageTest {
  private static final String SETPRIV = "/usr/bin/setpriv";

  @TempDir Path temp;
  private Path backup;
  private Content content;

  /** Makes a backup that has deletes, a log and a stale view, and removes the original. */
  private void backUp(int formatVersion) throws IOException {
    Path root = temp.resolve("original");
    backup = temp.resolve("back up é");
    try (Ledger ledger = new Ledger(root)) {
      ledger.create(formatVersion);
      ledger.run(Work.LOGGED_UPDATE.sql + ";" + Work.CHECKPOINT.sql + ";" + Work.LOGGED_UPDATE.sql);
      content = ledger.content();
      VolatileDisk.copy(root, backup);
    }
    Disk.delete(root);
  }

  @ParameterizedTest
  @CsvSource({
    "3, tarn-[^/]*(?<!deletes)\\.parquet",
    "2, -deletes\\.parquet",
    "3, \\.puffin",
    "3, -m\\d+\\.avro",
    "3, /snap-.*\\.avro",
    "3, \\.metadata\\.json",
    "3, \\.log"
  })
  void aMissingOrDamagedFileIsNamedUntilItIsRestored(int formatVersion, String kind)
      throws IOException {
    backUp(formatVersion);
    Map<Path, byte[]> files = new HashMap<>();
    try (Stream<Path> all = Files.walk(backup)) {
      for (Path file :
          all.filter(path -> path.toString().matches(".*/public\\.t-.*" + kind)).toList()) {
        files.put(file, Files.readAllBytes(file));
      }
    }
    assertThat(files).isNotEmpty();
    try (Ledger ledger = new Ledger(backup)) {
      for (String damage : List.of("missing", "empty", "cut", "zeros")) {
        for (Map.Entry<Path, byte[]> file : files.entrySet()) {
          damage(file.getKey(), file.getValue(), damage);
        }
        for (String sql : List.of("SELECT id, v FROM t", Work.LARGE_UPDATE.sql)) {
          assertThatThrownBy(() -> ledger.run(sql))
              .as("%s when %s", sql, damage)
              .isInstanceOfSatisfying(
                  TarnException.class,
                  e ->
                      assertThat(e.code())
                          .as("%s: %s", damage, e.getMessage())
                          .isEqualTo(ErrorCode.DATA_DAMAGED))
              .hasMessageContaining("/tables/public.t-");
        }
        assertThat(ledger.run("FROM events")).isEmpty();
      }
      for (Map.Entry<Path, byte[]> file : files.entrySet()) {
        Files.write(file.getKey(), file.getValue());
      }
      assertThat(ledger.content()).isEqualTo(content);
      ledger.goOn();
    }
  }

  @Test
  void aFlippedBitInADataPageNeverChangesAnAnswer() throws IOException {
    backUp(3);
    String query = "SELECT id, v FROM t ORDER BY id";
    List<List<Object>> rows;
    Path file;
    try (Ledger ledger = new Ledger(backup)) {
      rows = ledger.run(query);
      file =
          Path.of(
              (String)
                  ledger
                      .run(
                          "SELECT path FROM sys.files WHERE table_name = 't' ORDER BY record_count DESC")
                      .get(0)
                      .get(0));
    }
    byte[] whole = Files.readAllBytes(file);
    int footer = ByteBuffer.wrap(whole).order(ByteOrder.LITTLE_ENDIAN).getInt(whole.length - 8);
    int refused = 0;
    for (int at = 4; at < whole.length - 8 - footer; at += 13) {
      byte[] bytes = whole.clone();
      bytes[at] ^= 4;
      Files.write(file, bytes);
      try (Ledger ledger = new Ledger(backup)) {
        assertThat(ledger.run(query)).as("byte %d", at).isEqualTo(rows);
      } catch (TarnException e) {
        refused++;
      }
    }

    assertThat(refused).isPositive();
  }

  @Test
  void aTableWithoutItsMetadataCanBeDropped() throws IOException {
    backUp(3);
    Disk.delete(Ledger.folderOf(backup, "events").resolve("metadata"));
    try (Ledger ledger = new Ledger(backup)) {
      ledger.run("DROP TABLE events; CREATE TABLE events (n BIGINT)");

      assertThat(ledger.run("FROM events")).isEmpty();
      ledger.goOn();
    }
  }

  @Test
  void aDamagedCatalogIsNamedUntilItIsRestored() throws IOException {
    backUp(3);
    new Ledger(backup).close();
    Path catalog = backup.resolve("catalog.db");
    byte[] whole = Files.readAllBytes(catalog);
    for (String damage : List.of("missing", "empty", "cut", "zeros")) {
      damage(catalog, whole, damage);
      assertThatThrownBy(
              () -> {
                try (Ledger ledger = new Ledger(backup)) {
                  ledger.content();
                }
              })
          .as(damage)
          .isInstanceOf(TarnException.class)
          .hasMessageContaining("catalog.db");
    }
    Files.write(catalog, whole);
    try (Ledger ledger = new Ledger(backup)) {
      assertThat(ledger.content()).isEqualTo(content);
    }
  }

  private static void damage(Path file, byte[] whole, String how) throws IOException {
    Files.deleteIfExists(file);
    switch (how) {
      case "empty" -> Files.write(file, new byte[0]);
      case "cut" -> Files.write(file, Arrays.copyOf(whole, whole.length / 32));
      case "zeros" -> Files.write(file, new byte[whole.length]);
      default -> {}
    }
  }

  @Test
  void aReadOnlyWarehouseAnswersQueriesAndRefusesWrites() throws Exception {
    backUp(3);
    try (Stream<Path> all = Files.walk(backup)) {
      all.forEach(path -> path.toFile().setWritable(false, false));
    }
    try {
      assertThat(Files.isWritable(backup) ? readWithoutRootsPower() : Reader.read(backup))
          .isEqualTo(content.toString());
    } finally {
      try (Stream<Path> all = Files.walk(backup)) {
        all.forEach(path -> path.toFile().setWritable(true));
      }
    }
    try (Ledger ledger = new Ledger(backup)) {
      ledger.goOn();
    }
  }

  /** Root may write anywhere, unless its process has given that up. */
  private String readWithoutRootsPower() throws IOException {
    assumeTrue(Files.isExecutable(Path.of(SETPRIV)), "root needs setpriv for this");
    ProcessBuilder builder =
        new ProcessBuilder(
            SETPRIV,
            "--bounding-set=-dac_override",
            "--inh-caps=-dac_override",
            System.getProperty("java.home") + "/bin/java",
            "-XX:TieredStopAtLevel=1",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            Reader.class.getName(),
            backup.toString());
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    Process reader = builder.redirectError(temp.resolve("errors").toFile()).start();
    String said = new String(reader.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(reader.onExit().join().exitValue())
        .as(Files.readString(temp.resolve("errors")))
        .isZero();
    return said;
  }

  /** Checks that a warehouse refuses writes, and says what it holds. */
  static final class Reader {
    private Reader() {}

    public static void main(String[] folder) {
      System.out.print(read(Path.of(folder[0])));
    }

    static String read(Path folder) {
      try (Ledger ledger = new Ledger(folder)) {
        for (Work work : List.of(Work.LOGGED_UPDATE, Work.COPY, Work.REFRESH, Work.COMPACTION)) {
          assertThatThrownBy(() -> ledger.run(work.sql)).hasMessageContaining("permissions");
        }
        return ledger.content().toString();
      }
    }
  }
}
