package dev.tarn.engine.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.fault.Ledger.Work;
import dev.tarn.lake.io.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a later release has stored is refused by name, and the rest of the warehouse works. */
class NewerFormatTest {
  @TempDir Path temp;
  private Path root;

  @BeforeEach
  void create() throws IOException {
    root = temp.resolve("copy");
    try (Ledger ledger = new Ledger(temp.resolve("original"))) {
      ledger.create(3);
      ledger.run("CHECKPOINT totals;" + Work.LOGGED_UPDATE.sql);
      VolatileDisk.copy(temp.resolve("original"), root);
    }
  }

  /** The number follows the first word "format" from the property's name on. */
  @ParameterizedTest
  @CsvSource({
    "t, '', copy/tables/public.t-",
    "totals, tarn.view.definition, View totals",
    "totals, tarn.state.view.progress, View totals"
  })
  void inATablesMetadata(String table, String property, String named) throws IOException {
    String beforeNumber = "(" + property + ".*?\"format(-version)?\\\\*\":)\\d";
    for (Path file : Disk.list(Ledger.folderOf(root, table).resolve("metadata"))) {
      if (file.toString().endsWith(".json")) {
        Files.writeString(file, Files.readString(file).replaceFirst(beforeNumber, "$199"));
      }
    }
    assertRefused("FROM " + table, named, "99");
  }

  @Test
  void inALog() throws IOException {
    Path log = Ledger.folderOf(root, "t").resolve("_log/1.log");
    byte[] bytes = Files.readAllBytes(log);
    // The first frame: a mark, a checksum, a length, a position, and then the format.
    ByteBuffer.wrap(bytes).putInt(20, 99);
    ByteBuffer frame = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    CRC32C checksum = new CRC32C();
    checksum.update(bytes, 8, 12 + frame.getInt(8));
    frame.putInt(4, (int) checksum.getValue());
    Files.write(log, bytes);

    assertRefused(Work.LOGGED_UPDATE.sql, "1.log", "format 99");
    assertThat(log).hasBinaryContent(bytes);
  }

  @Test
  void inTheAccounts() {
    try (Ledger ledger = new Ledger(root)) {
      ledger.run("CREATE USER ann PASSWORD 'a long password'");
      ledger
          .store()
          .documents()
          .list("security")
          .forEach(
              (name, text) ->
                  ledger.store().documents().replace("security", name, text, "{\"format\":99}"));
    }
    assertRefused("FROM sys.users", "accounts", "format 99");
  }

  private void assertRefused(String sql, String... named) {
    try (Ledger ledger = new Ledger(root)) {
      assertThatThrownBy(() -> ledger.run(sql))
          .hasMessageContainingAll(named)
          .isInstanceOfSatisfying(
              TarnException.class,
              e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(ErrorCode.UNSUPPORTED_FORMAT));
      assertThat(ledger.run("INSERT INTO events VALUES (1); SELECT count(*) FROM events"))
          .containsExactly(List.of(1L));
    }
  }
}
