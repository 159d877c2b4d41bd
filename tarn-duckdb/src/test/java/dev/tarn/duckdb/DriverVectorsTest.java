package dev.tarn.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.TarnException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DriverVectorsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2026-03-08T02:30", // New York's clocks skip this time
        "2026-03-08T07:30",
        "2026-11-01T05:30",
        "2026-11-01T06:30:00.000001",
        "1582-10-10T12:00",
        "0001-01-01T00:00",
        "-0043-03-15T11:00",
        "1969-12-31T23:59:59.999999"
      })
  void timestampsDoNotDependOnTheDefaultZone(String text) {
    LocalDateTime time = LocalDateTime.parse(text);
    TimeZone before = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
    try (DuckDb duck = DuckDb.open(folder);
        DuckConnection connection = duck.connect()) {
      String local = "TIMESTAMP '" + text + "'";
      String instant = local + "::TIMESTAMPTZ";
      assertThat(connection.value("SELECT " + local)).isEqualTo(time);
      assertThat(connection.value("SELECT " + instant)).isEqualTo(time.atOffset(ZoneOffset.UTC));
      assertThat(connection.value("SELECT {a: [" + local + "], b: MAP {1: " + instant + "}}"))
          .isEqualTo(Map.of("a", List.of(time), "b", Map.of(1, time.atOffset(ZoneOffset.UTC))));
    } finally {
      TimeZone.setDefault(before);
    }
  }

  @Test
  void extremesKeepTheirMeaning() {
    try (DuckDb duck = DuckDb.open(folder);
        DuckConnection connection = duck.connect()) {
      for (String type : List.of("DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_NS")) {
        assertThat(connection.value("SELECT ['infinity', '-infinity']::" + type + "[]"))
            .isEqualTo(List.of("infinity", "-infinity"));
      }
      assertThat(connection.value("SELECT TIMESTAMP '294247-01-10 04:00:54.775806'"))
          .isEqualTo(LocalDateTime.of(294247, 1, 10, 4, 0, 54, 775_806_000));
      assertThat(connection.value("SELECT TIME '24:00:00'")).isEqualTo("24:00:00");
      assertThat(connection.value("SELECT row(1, 2)"))
          .isEqualTo(Map.of("element1", 1, "element2", 2));
      assertThat(connection.value("SELECT union_value(b := 2)::UNION(a DATE, b INT)")).isEqualTo(2);
      assertThatThrownBy(() -> connection.value("SELECT [TIME '24:00:00']"))
          .isInstanceOf(TarnException.class)
          .hasMessageContaining("24:00:00");
    }
  }
}
