package dev.tarn.server;

import static dev.tarn.server.TestServer.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.TableName;
import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.server.TestServer.Answer;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.http.HttpClient;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerTest {
  @TempDir Path folder;

  @Test
  void aStartThatFailsLeavesNothingBehindAndKeepsThePasswordForTheNext() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(() -> start(0, taken.getLocalPort()))
          .hasMessageContainingAll(":" + taken.getLocalPort(), "--http-port");
      assertThatThrownBy(() -> start(taken.getLocalPort(), 0))
          .hasMessageContainingAll(":" + taken.getLocalPort(), "--pg-port");
    }
    try (Server first = start(0, 0)) {
      assertThat(first.engine().accounts().authenticate("tarn", first.generatedPassword().get()))
          .isPresent();
      assertThatThrownBy(() -> start(0, 0)).hasMessageContaining("Another server is running");
    }
    try (Server second = start(0, 0)) {
      assertThat(second.generatedPassword()).isEmpty();
    }
  }

  @Test
  void bothPortsShareTheAccountsAndTheTables() throws SQLException {
    try (TestServer tarn = new TestServer(folder, Map.of())) {
      tarn.sql("CREATE USER ann PASSWORD 'ann secret' ROLE writer");
      String url = "jdbc:postgresql://127.0.0.1:" + tarn.server.pgPort() + "/tarn";
      try (Connection postgres = DriverManager.getConnection(url, "ann", "ann secret");
          Statement statement = postgres.createStatement()) {
        statement.execute("CREATE TABLE t AS SELECT 7 AS n");
        assertThat(tarn.sql("FROM t")).isEqualTo("[[7]]");
        assertThat(tarn.get("/metrics").text()).contains("tarn_postgres_connections 1.0");
      }
    }
  }

  @Test
  void stoppingFinishesWhatIsUnderWayAndCancelsWhatWillNotEnd() throws Exception {
    TestServer tarn = new TestServer(folder, Map.of("server.shutdown-grace", "4s"));
    tarn.sql("CREATE TABLE t (n INT)");
    String endless = "SELECT max(hash(range)) FROM range(1e15::BIGINT)";
    try (tarn;
        RawRequest query = RawRequest.startPost(tarn, "/api/sql", endless.length());
        RawRequest post = RawRequest.startPost(tarn, "/api/records?table=t", 7);
        Stream<String> changes =
            TestServer.CLIENT
                .send(tarn.request("/api/tables/t/changes").build(), BodyHandlers.ofLines())
                .body()) {
      query.send(endless);
      CompletableFuture<Void> stopped = CompletableFuture.runAsync(tarn::close);
      eventually(() -> tarn.get("/health").isRefused(503, "SERVER_BUSY", "stopping"));
      post.send("{\"n\":1}");
      assertThat(post.response()).startsWith("HTTP/1.1 200");
      assertThat(changes).first().isEqualTo("{\"version\":0}");
      assertThat(query.response()).contains("CANCELLED");
      stopped.join();
    }
    try (Engine engine = Warehouses.open(folder);
        TableVersion version = engine.store().table(TableName.of("t")).get().current()) {
      assertThat(version.files()).extracting(StoredFile::recordCount).containsExactly(1L);
    }
  }

  @Test
  void speaksOnlyTlsOnceItHasACertificate() throws Exception {
    SSLContext trusting = makeCertificate(folder.resolve("server.pem"));
    try (TestServer tarn = new TestServer(folder, Map.of("server.tls.certificate", "server.pem"))) {
      HttpClient client = HttpClient.newBuilder().sslContext(trusting).build();
      assertThat(tarn.server.url()).hasScheme("https");
      new Answer(client.send(tarn.request("/api/tables").build(), BodyHandlers.ofString())).ok();
      assertThatThrownBy(
              () -> tarn.get("http://127.0.0.1:" + tarn.server.url().getPort() + "/health"))
          .isInstanceOf(UncheckedIOException.class);
    }
  }

  private Server start(int pgPort, int httpPort) {
    return new Server(
        new ServerOptions(
            folder,
            Settings.NONE,
            "127.0.0.1",
            pgPort,
            httpPort,
            List.of(),
            name -> Optional.empty()),
        notice -> {});
  }

  /** Writes a key and its certificate for 127.0.0.1, and returns a context that trusts it. */
  private SSLContext makeCertificate(Path pem) throws Exception {
    File keys = folder.resolve("keys.p12").toFile();
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(
        List.of(
            "-genkeypair -keyalg EC -alias t -dname CN=t -ext san=ip:127.0.0.1 -storepass secret"
                .split(" ", -1)));
    command.addAll(List.of("-keystore", keys.toString()));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    char[] password = "secret".toCharArray();
    KeyStore store = KeyStore.getInstance(keys, password);
    Files.writeString(
        pem,
        block("CERTIFICATE", store.getCertificate("t").getEncoded())
            + block("PRIVATE KEY", store.getKey("t", password).getEncoded()));
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  private static String block(String label, byte[] content) {
    return "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
        .formatted(label, Base64.getMimeEncoder().encodeToString(content));
  }
}
