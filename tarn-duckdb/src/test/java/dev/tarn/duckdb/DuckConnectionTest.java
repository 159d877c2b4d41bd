package dev.tarn.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.vector.FieldVector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DuckConnectionTest {
  private static final String LATE_FAILURE =
      "SELECT (CASE WHEN i = 3000000 THEN 'x' ELSE '1' END)::INT FROM range(4000000) r(i)";

  @TempDir Path folder;
  private DuckDb duck;
  private DuckConnection connection;

  @BeforeEach
  void open() {
    duck = DuckDb.open(folder);
    connection = duck.connect();
  }

  @AfterEach
  void close() {
    connection.close();
    duck.close();
  }

  @Test
  void aFailureBeforeTheFirstRowKeepsItsMessage() {
    assertThatThrownBy(() -> connection.query("SELECT 'x'::INT FROM range(1)"))
        .hasMessageStartingWith("Could not convert string 'x'")
        .extracting("code")
        .isEqualTo(ErrorCode.INVALID_VALUE);
    assertThat(connection.value("SELECT 1")).isEqualTo(1);
  }

  @Test
  void aFailureHalfWayIsThrownFromRowsAndFromBatches() {
    assertThatThrownBy(
            () -> {
              try (Rows rows = connection.query(LATE_FAILURE)) {
                while (rows.next()) {}
              }
            })
        .hasMessageStartingWith("Could not convert string 'x'");
    assertThatThrownBy(
            () -> {
              List<Column> columns = List.of(Column.optional(1, "n", DataType.INT));
              try (ColumnBatches batches = connection.batches(LATE_FAILURE, columns)) {
                for (var batch = batches.next(); batch != null; batch = batches.next()) {
                  batch.forEach(FieldVector::close);
                }
              }
            })
        .hasMessageStartingWith("Could not convert string 'x'");
  }

  @Test
  void aCancelledResultDoesNotEndQuietly() {
    try (Rows rows = connection.query("FROM range(10000000000)")) {
      assertThat(rows.next()).isTrue();
      connection.cancel();
      assertThatThrownBy(rows::next).hasMessageContaining("cancelled");
    }
    connection.resume();
    assertThat(connection.value("SELECT 2")).isEqualTo(2);
  }

  @Test
  void cancellingStopsAQueryThatHasNoRowYet() {
    CompletableFuture<Object> endless =
        CompletableFuture.supplyAsync(
            () -> connection.value("SELECT max(hash(i)) FROM range(100000000000000) r(i)"));
    try (DuckConnection observer = duck.connect()) {
      // Time for the query to start. It must end as cancelled whether it has or not.
      observer.value("SELECT max(hash(i)) FROM range(20000000) r(i)");
    }
    connection.cancel();

    assertThatThrownBy(() -> endless.get(1, TimeUnit.MINUTES))
        .hasMessageContaining("was cancelled");
  }

  @Test
  void valuesAreFreeOfTheDriversClasses() {
    assertThat(connection.value("SELECT TIMESTAMP '1500-03-01 01:02:03.000004'"))
        .isEqualTo(LocalDateTime.parse("1500-03-01T01:02:03.000004"));
    assertThat(connection.value("SELECT TIMESTAMP '1969-12-31 23:59:59.999999'"))
        .isEqualTo(LocalDateTime.parse("1969-12-31T23:59:59.999999"));
    assertThat(connection.value("SELECT [TIMESTAMP '2020-01-01', NULL]"))
        .isEqualTo(Arrays.asList(LocalDateTime.parse("2020-01-01T00:00"), null));
    assertThat(connection.value("SELECT {'a': '[1]'::JSON}")).isEqualTo(Map.of("a", "[1]"));
    assertThat(connection.value("SELECT ''::BLOB")).isEqualTo(new byte[0]);
    assertThat(connection.value("SELECT 'infinity'::DATE")).isEqualTo("infinity");
    assertThat(connection.value("SELECT '-infinity'::TIMESTAMP")).isEqualTo("-infinity");
    assertThat(connection.value("SELECT 'infinity'::TIMESTAMPTZ")).isEqualTo("infinity");
    assertThat(connection.value("SELECT TIME '24:00:00'")).isEqualTo("24:00:00");
    assertThat(connection.value("SELECT DATE '2024-01-02' AT TIME ZONE 'UTC'"))
        .asString()
        .startsWith("2024-01-02");
    assertThat(connection.value("SELECT INTERVAL 90 MINUTE")).isEqualTo("01:30:00");
  }
}
