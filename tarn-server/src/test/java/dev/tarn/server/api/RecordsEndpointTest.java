package dev.tarn.server.api;

import static dev.tarn.server.TestServer.basic;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.server.RawRequest;
import dev.tarn.server.TestServer;
import dev.tarn.server.TestServer.Answer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordsEndpointTest {
  private static final String KEY = "Idempotency-Key";

  @TempDir static Path folder;
  private static TestServer tarn;

  @BeforeAll
  static void start() {
    tarn =
        new TestServer(
            folder.resolve("w"),
            Map.of("server.http.max-post-size", "64KB", "server.http.max-posts", "2"));
  }

  @AfterAll
  static void stop() {
    tarn.close();
  }

  @Test
  void takesEachFormat() throws IOException {
    String path = "/api/records?table=formats";
    tarn.post(path + "&create&primary-key=id", "id,name\n1,csv\n", "Content-Type", "text/csv").ok();
    tarn.post(path, "[{\"id\": 2, \"name\": \"json\"}]").ok();
    tarn.post(path + "&change-log-format=debezium", "{\"op\":\"d\",\"before\":{\"id\":1}}").ok();
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(packed)) {
      gzip.write("{\"id\": 3, \"name\": \"gzip\"}".getBytes(StandardCharsets.UTF_8));
    }
    postBytes(path, packed.toByteArray(), "Content-Encoding", "gzip").ok();
    byte[] greek = "id;name\n4;λ\n".getBytes(Charset.forName("ISO-8859-7"));
    postBytes(path, greek, "Content-Type", "text/csv; charset=ISO-8859-7").ok();
    assertThat(tarn.sql("SELECT name FROM formats ORDER BY id"))
        .isEqualTo("[[\"json\"],[\"gzip\"],[\"λ\"]]");

    tarn.sql("CREATE TABLE source AS SELECT 5 AS id, 'parquet' AS name; CHECKPOINT source");
    String file = tarn.sql("SELECT path FROM sys.files WHERE table_name = 'source'");
    postBytes(path, Files.readAllBytes(Path.of(file.substring(3, file.length() - 3)))).ok();
    assertThat(tarn.sql("SELECT name FROM formats WHERE id = 5")).isEqualTo("[[\"parquet\"]]");
  }

  @Test
  void aFileThatLostItsLineBreaksGetsAHint() {
    tarn.sql("CREATE TABLE joined (a INT, b STRING)");
    String path = "/api/records?table=joined";
    String form = "application/x-www-form-urlencoded";
    assertThat(tarn.post(path, "a,b1,x2,y", "Content-Type", form).text()).contains("--data-binary");
    assertThat(tarn.post(path, "a,b\n1,x", "Content-Type", form).ok().get("notices")).isEmpty();
  }

  @Test
  void aKeyAppliesItsPostOnce() {
    tarn.sql("CREATE TABLE once (n INT); CREATE USER bo PASSWORD 'bo secret' ROLE writer");
    String path = "/api/records?table=once";
    List<CompletableFuture<Answer>> racing =
        Stream.generate(
                () -> CompletableFuture.supplyAsync(() -> tarn.post(path, "{\"n\":1}", KEY, "k")))
            .limit(2)
            .toList();
    assertThat(racing.stream().map(post -> post.join().ok().get("duplicate").asBoolean()))
        .containsExactlyInAnyOrder(true, false);
    tarn.sql("OPTIMIZE once; VACUUM once");
    assertThat(tarn.post(path, "{\"n\":1}", KEY, "k").ok().get("changes").asInt()).isZero();
    tarn.post(path, "{\"n\":2}", KEY, "k").isRefused(422, "IDEMPOTENCY_KEY_REUSED", "another body");
    tarn.post(path, "{\"n\":10}", KEY, "k", "Authorization", basic("bo", "bo secret")).ok();
    assertThat(tarn.sql("SELECT sum(n) FROM once")).isEqualTo("[[11]]");
  }

  @Test
  void aTableKeepsItsLatestKeysInBoundedRoom() {
    Map<String, String> state = new HashMap<>();
    int posts = IdempotencyKey.KEPT + 130;
    for (int i = 0; i < posts; i++) {
      state.putAll(new IdempotencyKey("u", "k" + i).entries(state).orElseThrow());
    }
    for (int i = posts - IdempotencyKey.KEPT; i < posts; i += 37) {
      assertThat(new IdempotencyKey("u", "k" + i).entries(state)).isEmpty();
    }
    assertThat(new IdempotencyKey("u", "k0").entries(state)).isPresent();
    assertThat(state.toString()).hasSizeLessThan(260_000);
  }

  @Test
  void badRecordsAreSetAsideAndReplayed() {
    tarn.sql("CREATE TABLE narrow (id INT PRIMARY KEY, n INT)");
    String path = "/api/records?table=narrow";
    String body = "{\"id\":1,\"n\":1}\n{\"id\":2,\"n\":5000000000}\n{\"id\":3,\"n\":\"x\"}\n";
    tarn.post(path + "&on-record-error=stop", body).isRefused(400, "VALUE_OUT_OF_RANGE", "line 2");
    assertThat(tarn.sql("FROM narrow")).isEqualTo("[]");

    JsonNode report = tarn.post(path, body).ok();
    assertThat(report.get("changes").asInt()).isEqualTo(1);
    assertThat(report.get("first_errors").findValuesAsText("line")).containsExactly("2", "3");
    JsonNode listed = tarn.get("/api/errors").ok().get("errors");
    assertThat(listed.findValuesAsText("line")).containsExactly("3", "2");

    tarn.sql("ALTER TABLE narrow ALTER COLUMN n TYPE BIGINT");
    tarn.post("/api/errors/replay", "{\"ids\": [" + listed.at("/1/id") + "]}").ok();
    assertThat(tarn.sql("FROM narrow ORDER BY 1")).isEqualTo("[[1,1],[2,5000000000]]");
    tarn.post("/api/errors/discard", "{}").isRefused(400, "INVALID_REQUEST", "which records");
    assertThat(tarn.post("/api/errors/discard", "{\"table\": \"narrow\"}").ok())
        .hasToString("{\"discarded\":1}");
    assertThat(tarn.sql("FROM sys.errors")).isEqualTo("[]");
  }

  @Test
  void aBodyThatIsTooLargeOrCutShortStoresNothing() throws IOException {
    tarn.sql("CREATE TABLE whole (n INT)");
    String path = "/api/records?table=whole";
    byte[] large = "{\"n\":1}\n".repeat(10_000).getBytes(StandardCharsets.UTF_8);
    postBytes(path, large).isRefused(413, "LIMIT_EXCEEDED", "max-post-size");
    TestServer.send(
            tarn.request(path)
                .POST(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(large))))
        .isRefused(413, "LIMIT_EXCEEDED", "max-post-size");
    try (RawRequest post = RawRequest.startPost(tarn, path, 100)) {
      post.send("{\"n\":1}\n");
      post.stopSending();
      assertThat(post.response()).startsWith("HTTP/1.1 400");
    }
    assertThat(tarn.sql("FROM whole")).isEqualTo("[]");
  }

  @Test
  void aBusyServerAsksForThePostAgain() throws IOException {
    tarn.sql("CREATE TABLE busy (n INT)");
    String path = "/api/records?table=busy";
    try (RawRequest first = RawRequest.startPost(tarn, path, 7);
        RawRequest second = RawRequest.startPost(tarn, path, 7)) {
      Answer third = tarn.post(path, "{\"n\":4}");
      third.isRefused(429, "SERVER_BUSY", "max-posts");
      assertThat(third.header("Retry-After")).isEqualTo("1");
      first.send("{\"n\":1}");
      second.send("{\"n\":2}");
      assertThat(List.of(first.response(), second.response()))
          .allMatch(text -> text.startsWith("HTTP/1.1 200"));
    }
    assertThat(tarn.sql("SELECT sum(n) FROM busy")).isEqualTo("[[3]]");
  }

  @Test
  void refusesWhatIsNotAPostOfRecords() {
    tarn.sql("CREATE USER ro PASSWORD 'ro secret' ROLE reader");
    tarn.post("/api/records?table=t&create", "{\"a\":1}", "Authorization", basic("ro", "ro secret"))
        .isRefused(403, "PERMISSION_DENIED", "writer");
    tarn.post("/api/records", "{\"a\":1}").isRefused(400, "INVALID_REQUEST", "?table=");
    tarn.post("/api/records?table=missing", "{\"a\":1}")
        .isRefused(404, "TABLE_NOT_FOUND", "missing");
    tarn.post("/api/records?table=t&follow", "")
        .isRefused(400, "INVALID_REQUEST", "no parameter 'follow'");
    tarn.post("/api/records?table=t&format=xml", "").isRefused(400, "INVALID_OPTION", "xml");
    tarn.post("/api/records?table=t", "", "Content-Type", "multipart/form-data; boundary=b")
        .isRefused(415, "INVALID_REQUEST", "--data-binary");
  }

  private static Answer postBytes(String path, byte[] body, String... headers) {
    return TestServer.send(tarn.request(path, headers).POST(BodyPublishers.ofByteArray(body)));
  }
}
