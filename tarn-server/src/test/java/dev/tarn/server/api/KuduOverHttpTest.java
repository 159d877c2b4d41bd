package dev.tarn.server.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.kudulocal.LocalKudu;
import dev.tarn.server.TestServer;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class KuduOverHttpTest {
  private static final String RECORDS = "/api/records?table=k";
  private static final String KEY = "Idempotency-Key";

  @TempDir Path folder;

  @Test
  void aKuduTableIsPostedToFollowedAndListed() throws Exception {
    assumeTrue(LocalKudu.runsHere());
    try (LocalKudu kudu = LocalKudu.start(1);
        TestServer tarn = new TestServer(folder, Map.of("kudu.masters", kudu.masters()))) {
      tarn.sql("CREATE TABLE k (id INT PRIMARY KEY, n INT) STORED AS KUDU AS VALUES (1, 1)");
      try (Stream<String> stream =
          TestServer.CLIENT
              .send(tarn.request("/api/tables/k/changes?snapshot").build(), BodyHandlers.ofLines())
              .body()) {
        Iterator<String> changes =
            stream.filter(line -> !line.startsWith("{\"version\"")).iterator();
        assertThat(changes.next()).isEqualTo("{\"change\":\"insert\",\"row\":{\"id\":1,\"n\":1}}");

        String record = "{\"id\":2,\"n\":2}";
        assertThat(tarn.post(RECORDS, record, KEY, "a").ok().get("changes").asInt()).isOne();
        assertThat(tarn.post(RECORDS, record, KEY, "a").ok().get("duplicate").asBoolean()).isTrue();
        assertThat(changes.next()).isEqualTo("{\"change\":\"insert\",\"row\":" + record + "}");
      }
      tarn.post(RECORDS + "&on-record-error=stop", "{\"id\":3}\n{\"id\":\"x\"}")
          .isRefused(400, "INVALID_VALUE", "None of these records is stored");

      assertThat(tarn.sql("FROM k ORDER BY id")).isEqualTo("[[1,1],[2,2]]");
      JsonNode table = tarn.get("/api/tables/k").ok();
      assertThat(table.get("storage").asText()).isEqualTo("KUDU");
      assertThat(table.get("row_count").asInt()).isEqualTo(2);
      assertThat(tarn.get("/metrics").text()).contains("tarn_table_rows{table=\"k\"} 2");
      assertThat(tarn.get("/iceberg/v1/namespaces/public/tables/k").status()).isEqualTo(404);
    }
  }
}
