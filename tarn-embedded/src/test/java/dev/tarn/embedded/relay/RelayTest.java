package dev.tarn.embedded.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.TableName;
import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.parse.StatementSplitter;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two engines on one folder stand for a server and a command. */
class RelayTest {
  private static final TableName T = TableName.of("t");

  @TempDir Path folder;

  private Engine server;
  private RelayListener listener;
  private Engine command;

  private void start(Path warehouse) throws IOException {
    server = Warehouses.open(warehouse, Settings.of(Map.of("relay", "false")), notice -> {});
    listener = RelayListener.start(warehouse, server.store());
    command = Warehouses.open(warehouse, Settings.NONE, notice -> {});
  }

  @AfterEach
  void stop() {
    command.close();
    listener.close();
    server.close();
  }

  @Test
  void everyKindOfWriteAndValueGoesThrough() throws IOException {
    start(folder);
    run(
        command,
        """
        CREATE TABLE t (id INT, s STRING DEFAULT 'é', d DECIMAL(9,2) DEFAULT 1.5, b BINARY, u UUID,
          l DOUBLE[], ts TIMESTAMP, PRIMARY KEY (id))
          PARTITION BY RANGE (id) (PARTITION VALUES < 10);
        INSERT INTO t VALUES
          (1, 'a', 2.25, 'xy', '00000000-0000-0000-0000-000000000001', [1, NULL], '2026-01-01');
        ALTER TABLE t ADD RANGE PARTITION 10 <= VALUES < 20;
        ALTER TABLE t ADD COLUMN f FLOAT DEFAULT 0.1;
        INSERT INTO t (id) VALUES (12), (13);
        UPSERT INTO t (id, s) VALUES (1, 'b');
        UPDATE t SET id = 14 WHERE id = 12;
        DELETE FROM t WHERE id = 13;
        OPTIMIZE t""");
    assertThat(run(server, "SELECT id, s, d, b::STRING, l, ts, f FROM t ORDER BY id"))
        .containsExactly(
            "[1, b, 2.25, xy, [1.0, null], 2026-01-01T00:00, 0.1]",
            "[14, é, 1.50, null, null, null, 0.1]");
    try (TableWriter relayed = writer(command)) {
      assertThat(relayed).isInstanceOf(RelayedWriter.class);
      assertThat(relayed.definition()).isEqualTo(server.store().table(T).get().definition());
      assertThat(relayed.find(List.of(1)).get())
          .contains(ByteBuffer.wrap(new byte[] {'x', 'y'}), new UUID(0, 1), new BigDecimal("2.25"));
      assertThat(relayed.find(List.of(2))).isEmpty();
      assertThat(relayed.contains(List.of(1))).isTrue();
      assertThat(relayed.contains(List.of(2))).isFalse();
    }
    run(command, "TRUNCATE t");
    assertThat(run(server, "FROM t")).isEmpty();
    run(command, "DROP TABLE t");
    assertThat(server.store().table(T)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO t VALUES (2), (1)",
        "ALTER TABLE t DROP COLUMN id",
        "OPTIMIZE t DELETES WITH ('delete-granularity' = 'file')"
      })
  void aFailureReadsAsItDoesWithoutAServer(String sql) throws IOException {
    start(folder);
    run(command, "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
    TarnException direct = catchThrowableOfType(TarnException.class, () -> run(server, sql));
    TarnException relayed = catchThrowableOfType(TarnException.class, () -> run(command, sql));
    assertThat(relayed).hasMessage(direct.getMessage());
    assertThat(relayed.code()).isEqualTo(direct.code());
    assertThat(run(command, "FROM t")).containsExactly("[1]");
  }

  @Test
  void aStoppedServerLosesOnlyWhatWasUncommittedAndSaysSo() throws IOException {
    start(folder);
    run(command, "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
    try (TableWriter writer = writer(command);
        ChangeBatch batch =
            new ChangeBatchBuilder(writer.definition().schema()).add(Operation.INSERT, 2).build()) {
      writer.write(batch, TableWriter.OnRejection.STOP);
      listener.close();
      assertThatThrownBy(() -> writer.write(batch, TableWriter.OnRejection.STOP))
          .hasMessageContaining("nothing since the last commit is stored");
    }
    assertThat(folder.resolve("server.sock")).doesNotExist();
    run(command, "INSERT INTO t VALUES (3)");
    assertThat(run(server, "FROM t ORDER BY 1")).containsExactly("[1]", "[3]");
  }

  @Test
  void aDeepFolderIsServedButACopyOfItIsNot() throws IOException {
    Path deep = folder.resolve("d".repeat(120));
    start(deep);
    run(command, "CREATE TABLE t (id INT PRIMARY KEY)");
    try (TableWriter relayed = writer(command)) {
      assertThat(relayed).isInstanceOf(RelayedWriter.class);
    }
    Path copy = Files.createDirectory(folder.resolve("copy"));
    Files.copy(deep.resolve("server.sock"), copy.resolve("server.sock"), LinkOption.NOFOLLOW_LINKS);
    assertThat(RelayListener.isServed(deep)).isTrue();
    assertThat(RelayListener.isServed(copy)).isFalse();
  }

  private static TableWriter writer(Engine engine) {
    return engine.store().table(T).orElseThrow().writer();
  }

  @CanIgnoreReturnValue
  private static List<String> run(Engine engine, String script) {
    List<String> rows = new ArrayList<>();
    try (Session session = engine.session(notice -> {})) {
      for (SourceText statement : StatementSplitter.split(script)) {
        Result result = session.execute(statement);
        while (result.next()) {
          rows.add(
              IntStream.range(0, result.columns().size())
                  .mapToObj(result::value)
                  .toList()
                  .toString());
        }
      }
    }
    return rows;
  }
}
