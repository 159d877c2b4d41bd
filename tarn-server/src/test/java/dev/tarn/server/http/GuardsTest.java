package dev.tarn.server.http;

import static dev.tarn.server.TestServer.basic;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.server.RawRequest;
import dev.tarn.server.TestServer;
import dev.tarn.server.TestServer.Answer;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GuardsTest {
  private static final String AUTHORIZATION = "Authorization";

  @TempDir static Path folder;
  private static TestServer tarn;

  @BeforeAll
  static void start() {
    tarn =
        new TestServer(
            folder, Map.of("server.http.hosts", "Tarn.test", "server.http.max-requests", "3"));
  }

  @AfterAll
  static void stop() {
    tarn.close();
  }

  @Test
  void theDescriptionListsEveryRequestAndWhichNeedNoAccount() {
    Set<String> described = new HashSet<>();
    for (Map.Entry<String, JsonNode> path :
        tarn.get("/api/openapi.json").ok().get("paths").properties()) {
      for (Map.Entry<String, JsonNode> operation : path.getValue().properties()) {
        String method = operation.getKey().toUpperCase(Locale.ROOT);
        described.add(method + " " + path.getKey());
        Answer answer =
            TestServer.send(
                HttpRequest.newBuilder(
                        tarn.server.url().resolve(path.getKey().replaceAll("[{}]", "")))
                    .method(method, BodyPublishers.noBody()));
        assertThat(answer.status())
            .as(path.getKey())
            .isEqualTo(operation.getValue().has("security") ? 200 : 401);
      }
    }
    assertThat(tarn.routes())
        .filteredOn(route -> !route.matches("\\w+ /(|console/.*|iceberg/.*)"))
        .containsExactlyInAnyOrderElementsOf(described);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Basic dGFybjp3cm9uZw==",
        "Basic dGFybg==",
        "Basic ???",
        "Bearer guess",
        "Digest x"
      })
  void wrongCredentialsAreRefused(String header) {
    Answer answer = tarn.get("/api/tables", AUTHORIZATION, header);
    answer.isRefused(401, "AUTHENTICATION_FAILED", "");
    assertThat(answer.header("WWW-Authenticate")).contains("realm");
  }

  @Test
  void wrongPasswordsAreSlowedDownWhileTokensAndOtherUsersWork() {
    tarn.sql("CREATE USER di PASSWORD 'di secret'");
    String token = token(basic("di", "di secret"));
    int status = 401;
    for (int i = 0; status == 401 && i < 100; i++) {
      String form = "grant_type=client_credentials&client_id=di&client_secret=wrong" + i;
      status = tarn.post("/iceberg/v1/oauth/tokens", form).status();
    }
    assertThat(status).isEqualTo(429);
    tarn.get("/api/tables", AUTHORIZATION, basic("di", "di secret"))
        .isRefused(429, "SERVER_BUSY", "wrong passwords");
    tarn.get("/api/tables", AUTHORIZATION, token).ok();
    tarn.get("/api/tables").ok();
  }

  @Test
  void aTokenFollowsItsAccount() {
    tarn.sql("CREATE USER cy PASSWORD 'first secret' ROLE writer");
    String first = token(basic("cy", "first secret"));
    String second = token(first);
    tarn.get("/api/tables", AUTHORIZATION, first)
        .isRefused(401, "AUTHENTICATION_FAILED", "sign in");
    tarn.post("/api/errors/replay", "", AUTHORIZATION, second).ok();
    tarn.sql("ALTER USER cy ROLE reader");
    tarn.post("/api/errors/replay", "", AUTHORIZATION, second)
        .isRefused(403, "PERMISSION_DENIED", "writer");
    tarn.sql("ALTER USER cy PASSWORD 'second secret'");
    tarn.get("/api/tables", AUTHORIZATION, second)
        .isRefused(401, "AUTHENTICATION_FAILED", "changed");

    String third = token(basic("cy", "second secret"));
    assertThat(TestServer.send(tarn.request("/api/token", AUTHORIZATION, third).DELETE()).status())
        .isEqualTo(204);
    tarn.get("/api/tables", AUTHORIZATION, third)
        .isRefused(401, "AUTHENTICATION_FAILED", "sign in");
  }

  @ParameterizedTest
  @CsvSource({
    "Origin, http://other.test",
    "Origin, http://127.0.0.1:1",
    "Origin, null",
    "Sec-Fetch-Site, cross-site",
    "Sec-Fetch-Site, same-site"
  })
  void anotherSitesRequestDoesNothingEvenWithThePassword(String header, String value) {
    Answer answer = tarn.post("/api/sql", "CREATE TABLE forged (n INT)", header, value);
    answer.isRefused(403, "PERMISSION_DENIED", "another site");
    assertThat(answer.header("Access-Control-Allow-Origin")).isNull();
    tarn.get("/api/tables/forged", "Origin", tarn.server.url().toString())
        .isRefused(404, "TABLE_NOT_FOUND", "forged");
  }

  @ParameterizedTest
  @CsvSource({
    "rebound.test:8470, 421",
    "localhost.rebound.test, 421",
    "127.0.0.1.rebound.test, 421",
    "LOCALHOST:1, 200",
    "[::1]:8470, 200",
    "tarn.test.:80, 200"
  })
  void onlyKnownHostNamesAreServed(String host, int status) throws IOException {
    for (String path : List.of("/", "/api/tables")) {
      try (RawRequest request =
          new RawRequest(tarn, "GET " + path + " HTTP/1.1", "Host: " + host)) {
        assertThat(request.response()).startsWith("HTTP/1.1 " + status);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "/console/../api/openapi.json, 404",
    "/console/Console.class, 404",
    "/api/tables/%zz, 400",
    "/api/errors?limit=%E9, 400"
  })
  void oddPathsGetAPlainRefusal(String path, int status) throws IOException {
    try (RawRequest request =
        new RawRequest(tarn, "GET " + path + " HTTP/1.1", "Host: localhost")) {
      assertThat(request.response()).startsWith("HTTP/1.1 " + status).contains("INVALID_REQUEST");
    }
  }

  @Test
  void hugeHeadersAndTooManyRequestsAreRefusedWhileHealthAnswers() throws IOException {
    tarn.get("/api/tables", "X-Padding", "x".repeat(20_000)).isRefused(431, "LIMIT_EXCEEDED", "");
    try (RawRequest first = RawRequest.startPost(tarn, "/api/sql", 8);
        RawRequest second = RawRequest.startPost(tarn, "/api/sql", 8);
        RawRequest third = RawRequest.startPost(tarn, "/api/sql", 8)) {
      tarn.get("/api/tables").isRefused(429, "SERVER_BUSY", "max-requests");
      assertThat(tarn.get("/health").ok().get("status").asText()).isEqualTo("ok");
      for (RawRequest waiting : List.of(first, second, third)) {
        waiting.send("SELECT 1");
        assertThat(waiting.response()).startsWith("HTTP/1.1 200");
      }
    }
  }

  @Test
  void theConsoleRunsOnlyItsOwnScripts() {
    Answer page = tarn.get("/", "Sec-Fetch-Site", "cross-site");
    assertThat(page.text()).contains("console/main.js").doesNotContain("http");
    assertThat(page.header("Content-Security-Policy"))
        .contains("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
        .doesNotContain("unsafe");
  }

  private static String token(String authorization) {
    return "Bearer "
        + tarn.post("/api/token", "", AUTHORIZATION, authorization).ok().get("token").asText();
  }
}
