package dev.tarn.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values at the ends of their types, where DuckDB, Java and Iceberg differ. */
class ExtremeValuesTest {
  @TempDir static Path folder;
  private static TestWarehouse warehouse;

  @BeforeAll
  static void open() {
    warehouse = new TestWarehouse(folder);
  }

  @AfterAll
  static void close() {
    warehouse.close();
  }

  @Test
  void storedRowsReadAnInfiniteDefault() {
    warehouse.run(
        """
        CREATE TABLE terms (id INT PRIMARY KEY);
        INSERT INTO terms VALUES (1);
        CHECKPOINT terms;
        ALTER TABLE terms ADD COLUMN until DATE DEFAULT 'infinity';
        ALTER TABLE terms ADD COLUMN since TIMESTAMP DEFAULT '-infinity';
        ALTER TABLE terms ADD COLUMN ends TIMESTAMPTZ DEFAULT 'infinity'
        """);
    assertThat(warehouse.run("FROM terms"))
        .containsExactly(List.of(1, "infinity", "-infinity", "infinity"));
    assertThat(warehouse.value("SHOW CREATE TABLE terms").toString())
        .contains("DATE DEFAULT 'infinity'", "TIMESTAMP DEFAULT '-infinity'");
  }

  @Test
  void theEndOfTheDayCanBeADefaultButNoPartition() {
    warehouse.run(
        "CREATE TABLE hours (id INT, closes TIME DEFAULT '24:00:00'); INSERT INTO hours (id) VALUES (1); CHECKPOINT hours");
    assertThat(warehouse.value("SELECT closes FROM hours")).isEqualTo("24:00:00");

    warehouse.run("CREATE TABLE shifts (id INT, ends TIME) PARTITIONED BY (ends)");
    assertThatThrownBy(() -> warehouse.run("INSERT INTO shifts VALUES (1, '24:00:00')"))
        .hasMessageContaining("shifts.ends = 24:00:00 cannot be a partition's value");
    warehouse.run("INSERT INTO shifts VALUES (1, '23:59:59.999999'); CHECKPOINT shifts");
    assertThat(warehouse.value("SELECT count(*) FROM shifts")).isEqualTo(1L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1960-01-01 00:00:00+00", "1000-01-01 00:00:00+00", "infinity"})
  void aGroupKeepsItsRowsWhereTheZonesOffsetHasSeconds(String time) {
    warehouse.run(
        """
        SET TIME ZONE 'Africa/Monrovia';
        DROP TABLE IF EXISTS events CASCADE;
        CREATE TABLE events (id INT PRIMARY KEY, ts TIMESTAMPTZ);
        INSERT INTO events SELECT i, TIMESTAMPTZ 'MOMENT' FROM range(10) r(i);
        CREATE ANALYTICAL VIEW by_time AS SELECT ts, count(*) AS n, min(id) AS least FROM events GROUP BY ts;
        REFRESH ANALYTICAL VIEW by_time;
        DELETE FROM events WHERE id = 0
        """
            .replace("MOMENT", time));
    try (Result routed = warehouse.execute("SELECT count(*), min(id) FROM events")) {
      assertThat(routed.views()).containsExactly("by_time");
      assertThat(routed.next()).isTrue();
      assertThat(Arrays.asList(routed.value(0), routed.value(1))).containsExactly(9L, 1);
    }
    assertThat(warehouse.run("REFRESH ANALYTICAL VIEW by_time; SELECT n, least FROM by_time"))
        .containsExactly(List.of(9L, 1));
  }

  @Test
  void aBoundOnTheEdgeOfADayKeepsThatDayWhereTheZonesOffsetHasSeconds() {
    warehouse.run(
        """
        SET TIME ZONE 'Europe/Paris';
        CREATE TABLE fairs AS SELECT TIMESTAMPTZ '1900-01-01 12:00:00+00' + to_days(i::INT % 3) AS ts FROM range(30) r(i);
        CREATE ANALYTICAL VIEW by_day AS SELECT date_trunc('day', ts) AS d, count(*) AS n FROM fairs GROUP BY 1;
        REFRESH ANALYTICAL VIEW by_day
        """);
    try (Result routed =
        warehouse.execute("SELECT count(*) FROM fairs WHERE ts >= TIMESTAMPTZ '1900-01-02'")) {
      assertThat(routed.views()).containsExactly("by_day");
      assertThat(routed.next()).isTrue();
      assertThat(routed.value(0)).isEqualTo(20L);
    }
  }
}
