package dev.tarn.server.api;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.server.TestServer;
import dev.tarn.server.http.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class ChangesEndpointTest {
  @TempDir static Path folder;
  private static TestServer tarn;

  @BeforeAll
  static void start() {
    tarn = new TestServer(folder, Map.of());
  }

  @AfterAll
  static void stop() {
    tarn.close();
  }

  @Test
  void aFollowersCopyEqualsTheTableAtEachVersion() throws Exception {
    tarn.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t SELECT range, 0 FROM range(10)");
    try (Stream<String> lines = follow("/api/tables/t/changes?snapshot")) {
      Random random = new Random(7);
      for (int i = 0; i < 30; i++) {
        int id = random.nextInt(15);
        tarn.sql(
            switch (random.nextInt(8)) {
              case 0 -> "OPTIMIZE t";
              case 1, 2 -> "DELETE FROM t WHERE id = " + id;
              case 3 -> "UPDATE t SET n = n + 1 WHERE id < " + id;
              default -> "UPSERT INTO t VALUES (" + id + ", " + i + ")";
            });
      }
      long last = tarn.get("/api/tables/t").ok().get("version").asLong();
      Map<Integer, Integer> copy = new TreeMap<>();
      Iterator<String> next = lines.iterator();
      for (long version = -1; version < last; ) {
        JsonNode line = Json.MAPPER.readTree(next.next());
        int id = line.at("/row/id").asInt();
        int n = line.at("/row/n").asInt();
        switch (line.path("change").asText()) {
          case "insert", "update_after" -> assertThat(copy.put(id, n)).isNull();
          case "delete", "update_before" -> assertThat(copy.remove(id)).isEqualTo(n);
          default -> {
            version = line.get("version").asLong();
            assertThat(
                    copy.entrySet().stream()
                        .map(row -> "[" + row.getKey() + "," + row.getValue() + "]")
                        .collect(joining(",", "[", "]")))
                .isEqualTo(tarn.sql("FROM t AT (VERSION => " + version + ") ORDER BY id"));
          }
        }
      }
    }
    assertThat(tarn.sql("SELECT count(*) FROM sys.queries WHERE sql LIKE 'SELECT * FROM changes%'"))
        .isEqualTo("[[0]]");
  }

  @Test
  void eventsGoOnFromTheLastId() {
    tarn.sql(
        """
        CREATE SCHEMA s; CREATE TABLE s."it's/a b%" (n INT);
        INSERT INTO s."it's/a b%" VALUES (1); INSERT INTO s."it's/a b%" VALUES (2)""");
    String path = "/api/tables/s.it's%2Fa%20b%25/changes?follow=false&snapshot";
    assertThat(tarn.get(path, "Accept", "text/event-stream", "Last-Event-ID", "1").text())
        .isEqualTo(
            "data: {\"change\":\"insert\",\"row\":{\"n\":2}}\n\nid: 2\ndata: {\"version\":2}\n\n");
  }

  @Test
  void saysWhenTheHistoryOrTheTableIsGone() throws Exception {
    tarn.sql("CREATE TABLE gone (n INT); INSERT INTO gone VALUES (1); CHECKPOINT gone");
    tarn.sql("INSERT INTO gone VALUES (2); OPTIMIZE gone; VACUUM gone");
    tarn.get("/api/tables/gone/changes?from=0").isRefused(410, "VERSION_NOT_FOUND", "version 0");
    tarn.get("/api/tables/gone/changes?from=99").isRefused(410, "VERSION_NOT_FOUND", "99");
    tarn.get("/api/tables/never/changes").isRefused(404, "TABLE_NOT_FOUND", "never");
    InputStream body =
        TestServer.CLIENT
            .send(tarn.request("/api/tables/gone/changes").build(), BodyHandlers.ofInputStream())
            .body();
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(body, StandardCharsets.UTF_8))) {
      assertThat(lines.readLine()).isEqualTo("{\"version\":2}");
      tarn.sql("DROP TABLE gone; CREATE TABLE gone AS SELECT 3 AS n");
      assertThat(lines.lines().filter(line -> !line.equals("{\"version\":2}")).findFirst().get())
          .contains("TABLE_NOT_FOUND");
    }
  }

  private static Stream<String> follow(String path) throws IOException, InterruptedException {
    return TestServer.CLIENT.send(tarn.request(path).build(), BodyHandlers.ofLines()).body();
  }

  @Test
  void aTableIsFoundUnderTheNameThatItIsListedBy() {
    tarn.sql(
        "CREATE SCHEMA \"v1.0\"; CREATE TABLE \"v1.0\".t (id INT); CREATE TABLE \"a.b\" (id INT)");
    for (String name : List.of("v1.0.t", "a.b")) {
      assertThat(tarn.get("/api/tables/" + name).ok().get("name").asText()).isEqualTo(name);
    }
  }
}
