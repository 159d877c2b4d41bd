package dev.tarn.server.postgres;

import static dev.tarn.server.postgres.WireServer.assertState;
import static dev.tarn.server.postgres.WireServer.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tarn.core.settings.Settings;
import dev.tarn.server.security.Tls;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Logging in, TLS, limits and stopping. */
class ConnectionsTest {
  @TempDir Path folder;

  @Test
  void onlyTheRightPasswordLogsIn() throws SQLException {
    try (WireServer server = new WireServer(folder);
        Connection admin = server.connect()) {
      String wrong = assertState("28P01", () -> server.connect("password=wrong")).getMessage();
      assertThat(assertState("28P01", () -> server.connect("user=nobody")).getMessage())
          .isEqualTo(wrong.replace("tarn", "nobody"));

      run(admin, "CREATE USER ann PASSWORD 'pä\u00A0ſs'");
      try (Connection ann = server.connect("user=Ann", "password=pä\u00A0ſs")) {
        assertState("42501", () -> run(ann, "CREATE TABLE t (a INT)"));
        ann.unwrap(org.postgresql.PGConnection.class)
            .alterUserPassword("ann", "next".toCharArray(), null);
        server.connect("user=ann", "password=next").close();
        run(admin, "DROP USER ann");
        assertState("28P01", () -> run(ann, "SELECT 1"));
      }
      assertThat(run(admin, "SELECT sql FROM sys.queries").toString())
          .doesNotContain("SCRAM", "pä");
    }
  }

  @Test
  void aServerWithACertificateTakesOnlyTls() throws Exception {
    Certificates.write(folder);
    String trusted = "sslrootcert=" + folder.resolve("cert.pem");
    try (WireServer server = new WireServer(folder, Certificates.SETTINGS)) {
      for (String option :
          List.of("channelBinding=require", "channelBinding=disable", "sslNegotiation=direct")) {
        try (Connection connection = server.connect("sslmode=verify-full", trusted, option)) {
          assertThat(run(connection, "FROM range(100000)")).hasSize(100_000);
        }
      }
      assertState("28000", () -> server.connect("sslmode=disable"));
    }
    byte[] other = KeyPairGenerator.getInstance("EC").generateKeyPair().getPrivate().getEncoded();
    Certificates.pem(folder.resolve("key.pem"), "PRIVATE KEY", other);
    assertThatThrownBy(() -> Tls.load(Settings.of(Certificates.SETTINGS), folder))
        .hasMessageContaining("belong together");
  }

  @Test
  void eachLimitIsRefusedClearly() throws SQLException {
    Map<String, String> limits =
        Map.of("server.postgres.max-connections", "1", "server.postgres.max-message-size", "4KB");
    try (WireServer server = new WireServer(folder, limits)) {
      try (Connection only = server.connect()) {
        assertThat(assertState("53300", server::connect).getMessage()).contains("max-connections");
        assertThat(
                assertState("54000", () -> run(only, "SELECT '" + "x".repeat(5_000_000) + "'"))
                    .getMessage())
            .contains("max-message-size");
        assertThat(run(only, "SELECT 1")).containsExactly("1");
      }
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .untilAsserted(() -> server.connect().close());
    }
  }

  @Test
  void anIdleConnectionIsClosed() throws SQLException {
    try (WireServer server = new WireServer(folder, Map.of("server.postgres.idle-timeout", "1s"));
        Connection idle = server.connect()) {
      await().atMost(Duration.ofMinutes(1)).until(() -> server.server().connections() == 0);
      assertThat(idle.isValid(60)).isFalse();
    }
  }

  @Test
  void aLostClientsQueryIsCancelled() throws Exception {
    try (WireServer server = new WireServer(folder);
        Connection client = server.connect()) {
      CompletableFuture<?> endless =
          start(server, client, "SELECT sum(range) FROM range(1000000000000)");
      client.abort(Runnable::run);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> server.server().connections() == 0 && endless.isDone());
    }
  }

  @Test
  void stoppingLetsAStatementFinish() throws Exception {
    try (WireServer server = new WireServer(folder);
        Connection busy = server.connect();
        Connection idle = server.connect()) {
      CompletableFuture<List<String>> running =
          start(server, busy, "SELECT 7 WHERE sleep_ms(500) IS NULL");
      server.server().drain(Duration.ofMinutes(1));
      assertThat(running.get()).containsExactly("7");
      assertThat(idle.isValid(60)).isFalse();
      assertThat(server.server().connections()).isZero();
    }
  }

  private static CompletableFuture<List<String>> start(
      WireServer server, Connection client, String sql) {
    long before = server.server().statements();
    CompletableFuture<List<String>> rows =
        CompletableFuture.supplyAsync(
            () -> {
              try {
                return run(client, sql);
              } catch (SQLException e) {
                throw new IllegalStateException(e);
              }
            });
    await().atMost(Duration.ofMinutes(1)).until(() -> server.server().statements() > before);
    return rows;
  }

  @Test
  void wrongPasswordsQueueAndAFullQueueRefusesEvenTheRightOne() throws SQLException {
    try (WireServer server = new WireServer(folder)) {
      for (int i = 0; i < 10; i++) {
        server.connect().close();
        assertState("28P01", () -> server.connect("password=wrong"));
      }
      for (int seconds = 5; seconds <= 15; seconds += 5) {
        assertThat(server.guesses.queue("127.0.0.1", "tarn", false)).hasSeconds(seconds);
      }
      assertThat(assertState("53000", server::connect).getMessage()).contains("Too many wrong");
      assertState("53000", () -> server.connect("password=wrong"));
      assertState("28P01", () -> server.connect("user=other"));
    }
  }
}
