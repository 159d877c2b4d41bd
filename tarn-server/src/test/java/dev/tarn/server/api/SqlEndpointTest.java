package dev.tarn.server.api;

import static dev.tarn.server.TestServer.basic;
import static dev.tarn.server.TestServer.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.core.type.Values;
import dev.tarn.server.TestServer;
import dev.tarn.server.TestServer.Answer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlEndpointTest {
  @TempDir static Path folder;
  private static TestServer tarn;

  @BeforeAll
  static void start() {
    tarn = new TestServer(folder.resolve("w"), Map.of("server.http.max-sql-size", "4KB"));
  }

  @AfterAll
  static void stop() {
    tarn.close();
  }

  @Test
  void valuesKeepTheirDigitsAndTheirText() {
    Answer answer =
        tarn.post(
            "/api/sql",
            "SELECT 9007199254740993 AS n, 1.10::DECIMAL(38,20) AS d, 'é\"<b>' AS s, NULL::INT AS z,"
                + " TIMESTAMP '2026-01-02 03:04:05.5' AS t, [1, NULL] AS l, 'nan'::DOUBLE AS f");
    assertThat(answer.text())
        .contains(
            "[[9007199254740993,1.10000000000000000000,\"é\\\"<b>\",null,\"2026-01-02T03:04:05.5\","
                + "[1,null],\"NaN\"]]");
    assertThat(answer.ok().at("/results/0/columns/0"))
        .hasToString("{\"name\":\"n\",\"type\":\"BIGINT\"}");
  }

  @Test
  void aSmallNumberKeepsEveryDigit() {
    String body =
        "{\"sql\": \"SELECT $1::STRING\", \"parameters\": [0.000000123456789012345678901]}";
    assertThat(tarn.post("/api/sql", body).ok().at("/results/0/rows/0/0").asText())
        .isEqualTo("0.000000123456789012345678901");
  }

  @Test
  void parametersAreValuesAndNeverSql() {
    JsonNode answer =
        tarn.post(
                "/api/sql",
                """
                {"sql": "SELECT $1, 1 - $2, $3 IS NULL, $4[2], $5",
                 "parameters": ["'); DROP TABLE t; -- \\\\", -0.10, null, ["a", "b'"], true]}""",
                "Content-Type",
                "application/json")
            .ok();
    assertThat(answer.at("/results/0/rows/0"))
        .hasToString("[\"'); DROP TABLE t; -- \\\\\",1.10,true,\"b'\",true]");
  }

  @Test
  void aScriptStopsAtItsFailureAndSaysWhatRan() {
    Answer answer =
        tarn.post(
            "/api/sql",
            """
            CREATE TABLE stops (id INT PRIMARY KEY);
            INSERT INTO stops VALUES (1), (2);
            INSERT INTO stops VALUES (1);
            DELETE FROM stops""");
    answer.isRefused(409, "DUPLICATE_KEY", "line 3");
    assertThat(answer.json().get("results")).hasSize(2);
    assertThat(answer.json().at("/results/1/changed_rows").asInt()).isEqualTo(2);
    assertThat(tarn.sql("SELECT count(*) FROM stops")).isEqualTo("[[2]]");
  }

  @Test
  void namesTheViewThatAnswered() {
    tarn.sql(
        """
        CREATE TABLE sales AS SELECT range % 3 AS shop, range AS amount FROM range(1000);
        CREATE ANALYTICAL VIEW by_shop AS SELECT shop, sum(amount) AS total FROM sales GROUP BY 1;
        REFRESH ANALYTICAL VIEW by_shop""");
    JsonNode result = tarn.post("/api/sql", "SELECT sum(amount) FROM sales").ok().at("/results/0");
    assertThat(result.get("rows")).hasToString("[[499500]]");
    assertThat(result.get("views")).hasToString("[\"by_shop\"]");
  }

  @Test
  void aSettingLastsForItsRequestOnly() {
    String query = "SELECT TIMESTAMPTZ '2026-01-01 00:00:00+00'";
    assertThat(tarn.sql("SET TimeZone = 'Asia/Tokyo'; " + query)).contains("09:00:00+09:00");
    assertThat(tarn.sql(query)).contains("00:00:00Z");
  }

  @Test
  void givesCsvAndTheFirstRows() {
    String query = "SELECT range AS n, 'a,b' AS s FROM range(3)";
    assertThat(tarn.post("/api/sql?max_rows=2", query, "Accept", "text/csv").text())
        .isEqualTo("n,s\n0,\"a,b\"\n1,\"a,b\"\n");
    assertThat(tarn.post("/api/sql?max_rows=2", query).ok().at("/results/0/truncated").asBoolean())
        .isTrue();
    assertThat(tarn.post("/api/sql?max_rows=3", query).ok().at("/results/0/truncated").asBoolean())
        .isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "csv"})
  void aLateFailureNeverPassesForAWholeResult(String format) {
    String query =
        "SELECT CASE WHEN range < 2000000 THEN range ELSE error('late') END FROM range(2100000)";
    assertThatThrownBy(() -> tarn.post("/api/sql?format=" + format, query))
        .isInstanceOf(UncheckedIOException.class);
    tarn.post("/api/sql?format=" + format, "SELECT error('early')")
        .isRefused(400, "QUERY_FAILED", "early");
  }

  @Test
  void aUserCancelsOnlyTheirOwnRequest() {
    tarn.sql("CREATE USER other PASSWORD 'other secret' ROLE admin");
    CompletableFuture<Answer> slow =
        CompletableFuture.supplyAsync(
            () -> tarn.post("/api/sql?id=q1", "SELECT max(hash(range)) FROM range(1e15::BIGINT)"));
    eventually(
        () -> {
          Answer others =
              TestServer.send(
                  tarn.request("/api/sql/q1", "Authorization", basic("other", "other secret"))
                      .DELETE());
          assertThat(others.status()).isEqualTo(404);
          TestServer.send(tarn.request("/api/sql/q1").DELETE());
          assertThat(slow).isDone();
        });
    slow.join().isRefused(400, "CANCELLED", "ancel");
  }

  @Test
  void statementsRunInTheSandboxWithTheUsersRights() throws IOException {
    Path file = Files.writeString(folder.resolve("own.csv"), "a\nprivate\n");
    Answer read =
        tarn.post("/api/sql", "SELECT * FROM read_csv(" + Values.quote(file.toString()) + ")");
    assertThat(read.status()).isEqualTo(403);
    assertThat(read.text()).doesNotContain("private");
    tarn.sql("CREATE USER ann PASSWORD 'ann secret' ROLE reader");
    tarn.post("/api/sql", "CREATE TABLE anns (id INT)", "Authorization", basic("ann", "ann secret"))
        .isRefused(403, "PERMISSION_DENIED", "ann");
  }

  @Test
  void aUserWhoIsCreatedAgainStartsAfresh() {
    for (int round = 0; round < 2; round++) {
      tarn.sql("DROP USER IF EXISTS again; CREATE USER again PASSWORD 'a secret' ROLE reader");
      tarn.post("/api/sql", "SELECT 1", "Authorization", basic("again", "a secret")).ok();
    }
  }

  @Test
  void aDeeplyNestedStatementLeavesTheServerRunning() {
    tarn.sql("SELECT " + "abs(".repeat(100) + "1" + ")".repeat(100));
    for (String sql :
        List.of(
            "SELECT " + "abs(".repeat(800) + "1" + ")".repeat(800),
            "SELECT 1" + "+1".repeat(2000))) {
      assertThat(tarn.post("/api/sql", sql).status()).isIn(200, 400);
    }
    assertThat(tarn.sql("SELECT 1")).isEqualTo("[[1]]");
  }

  @Test
  void badRequestsSayWhatIsWrong() {
    tarn.post("/api/sql", " -- nothing").isRefused(400, "INVALID_REQUEST", "no statement");
    tarn.post("/api/sql", "{\"sql\": ").isRefused(400, "INVALID_REQUEST", "not valid JSON");
    tarn.post("/api/sql", "{\"query\": \"SELECT 1\"}")
        .isRefused(400, "INVALID_REQUEST", "sql, parameters");
    tarn.post("/api/sql?maxrows=1", "SELECT 1").isRefused(400, "INVALID_REQUEST", "max_rows");
    tarn.post("/api/sql?max_rows=-1", "SELECT 1").isRefused(400, "INVALID_REQUEST", "whole number");
    tarn.post("/api/sql", "FROM missing").isRefused(400, "TABLE_NOT_FOUND", "missing");
    tarn.post("/api/sql", "SELECT 1" + " ".repeat(5000))
        .isRefused(413, "LIMIT_EXCEEDED", "max-sql-size");
    TestServer.send(
            tarn.request("/api/sql").POST(BodyPublishers.ofByteArray(new byte[] {(byte) 0xE9})))
        .isRefused(400, "INVALID_REQUEST", "UTF-8");
    tarn.get("/api/sql").isRefused(405, "INVALID_REQUEST", "takes POST");
    tarn.get("/api/nothing").isRefused(404, "INVALID_REQUEST", "openapi.json");
  }
}
