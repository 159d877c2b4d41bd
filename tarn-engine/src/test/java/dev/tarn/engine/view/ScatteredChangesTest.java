package dev.tarn.engine.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.Result;
import dev.tarn.engine.TestWarehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Views that follow changes whose old rows lie thinly spread over the files. */
class ScatteredChangesTest {
  private static final String EVERY_TYPE =
      "SELECT flag, tiny, small, real, dbl, money, wide, day, clock, stamp, instant, word, bytes, uid, count(*) AS n FROM t GROUP BY ALL";
  private static final String CHANGES =
      "DELETE FROM t WHERE id % 97 = 0; UPDATE t SET word = 'new', money = 1 WHERE id % 89 = 1";

  @TempDir Path folder;
  private TestWarehouse warehouse;

  @BeforeEach
  void create() {
    warehouse = new TestWarehouse(folder);
    warehouse.run(
        """
        CREATE TABLE t (id INT PRIMARY KEY, flag BOOLEAN, tiny TINYINT, small SMALLINT, real FLOAT,
          dbl DOUBLE, money DECIMAL(9,2), wide DECIMAL(30,4), day DATE, clock TIME, stamp TIMESTAMP,
          instant TIMESTAMPTZ, word STRING, bytes BINARY, uid UUID, tags INT[])
          WITH ('maintenance.enabled' = 'false');
        INSERT INTO t SELECT i, k = 1, -k, -300 * k, k / 10, if(k = 2, 'NaN'::DOUBLE, k / 3), k - 2.25,
          k * -1234567890123456789012.0625, DATE '1969-12-29' + k, TIME '23:59:58.000001' + to_seconds(k),
          make_timestamp(k - 2::BIGINT), to_timestamp(k - 2), repeat('é', k), encode(repeat('b', k)),
          md5(k::STRING)::UUID, [k]
        FROM (SELECT i, nullif(i % 6, 5)::INT AS k FROM range(6000) r(i));
        CHECKPOINT""");
  }

  @AfterEach
  void close() {
    warehouse.close();
  }

  @Test
  void keysOfEveryTypeAreTakenAway() {
    assertFollows(EVERY_TYPE, CHANGES);
  }

  @Test
  void aViewThatReadsNoColumnCounts() {
    assertFollows("SELECT count(*) AS n FROM t", CHANGES);
  }

  @Test
  void aViewReadsAList() {
    assertFollows("SELECT tags[1] AS tag, sum(money) AS total FROM t GROUP BY ALL", CHANGES);
  }

  @Test
  void aJoinReadsItsConditionsColumnsOnBothSides() {
    assertFollows(
        "SELECT a.word, sum(b.money) AS total, count(*) AS n FROM t a LEFT JOIN t b ON a.id = b.id + 1 AND b.tiny < 0 WHERE a.small < 0 GROUP BY ALL",
        CHANGES);
  }

  @Test
  void filesFromBeforeAndAfterASchemaChangeAreReadTogether() {
    warehouse.run(
        """
        ALTER TABLE t RENAME COLUMN day TO dated;
        ALTER TABLE t ADD COLUMN extra INT DEFAULT 7;
        INSERT INTO t (id, extra, dated) SELECT i, i % 3, '2026-01-01' FROM range(6000, 9000) r(i);
        CHECKPOINT""");
    assertFollows("SELECT dated, sum(extra) AS total FROM t GROUP BY ALL", CHANGES);
  }

  @Test
  void damageFailsTheRefreshUntilTheFileIsRestored() throws IOException {
    String query = "SELECT sum(id) AS total FROM t";
    Path file = Path.of((String) warehouse.value("SELECT min(path) FROM sys.files"));
    warehouse.run(createView(query) + "; DELETE FROM t WHERE id % 97 = 0");
    byte[] intact = Files.readAllBytes(file);
    byte[] damaged = intact.clone();
    damaged[200] ^= 1;
    Files.write(file, damaged);
    assertThatThrownBy(() -> warehouse.run("REFRESH ANALYTICAL VIEW v"))
        .isInstanceOfSatisfying(
            TarnException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.DATA_DAMAGED))
        .hasMessageContaining(file.toString());

    Files.write(file, intact);
    assertThat(warehouse.value("REFRESH ANALYTICAL VIEW v; SELECT total::BIGINT FROM v"))
        .isEqualTo(6000L * 5999 / 2 - 97 * 61 * 62 / 2);
  }

  private void assertFollows(String query, String changes) {
    warehouse.run(createView(query) + ";" + changes);
    List<List<Object>> expected = warehouse.run("SET view_routing = off;" + asText(query));
    warehouse.run("SET view_routing = on");
    try (Result result = warehouse.execute(asText(query))) {
      assertThat(result.views()).isNotEmpty();
    }
    assertThat(warehouse.run(asText(query))).isEqualTo(expected);

    warehouse.run("REFRESH ANALYTICAL VIEW v");
    assertThat(warehouse.value("SELECT last_refresh_mode FROM sys.views")).isEqualTo("INCREMENTAL");
    assertThat(warehouse.run(asText("FROM v"))).isEqualTo(expected);
  }

  private static String createView(String query) {
    return "CREATE ANALYTICAL VIEW v AS " + query + "; REFRESH ANALYTICAL VIEW v";
  }

  private static String asText(String query) {
    return "SELECT q::STRING FROM (" + query + ") q ORDER BY 1";
  }
}
