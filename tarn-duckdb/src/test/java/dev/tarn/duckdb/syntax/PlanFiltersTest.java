package dev.tarn.duckdb.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Filter.Comparison;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.TypeNames;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.duckdb.Namespace;
import dev.tarn.duckdb.ResultColumn;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlanFiltersTest {
  private static final TableName TABLE = TableName.of("t");
  private static final TableSchema SCHEMA =
      new TableSchema(
          Stream.of("INT", "STRING", "TIMESTAMP", "DECIMAL(30,2)", "UUID", "FLOAT", "TIMESTAMPTZ")
              .map(
                  type ->
                      Column.optional(
                          1, type.replaceAll("\\(.*", "") + "_c", TypeNames.parse(type)))
              .toList(),
          List.of());

  private static DuckDb duck;
  private static Namespace planner;
  private static PlanFilters filters;

  @BeforeAll
  static void open(@TempDir Path folder) {
    duck = DuckDb.open(folder);
    planner = new Namespace(duck.planning());
    planner.use("public");
    planner.show(
        List.of(
            Namespace.Entry.standIn(
                TABLE,
                SCHEMA.columns().stream().map(c -> ResultColumn.of(c.name(), c.type())).toList())));
    filters = new PlanFilters(planner.connection());
  }

  @AfterAll
  static void close() {
    planner.close();
    duck.close();
  }

  @Test
  void constantsArriveInTheColumnsType() {
    String uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
    assertThat(where("string_c = 'zoë'")).isEqualTo(compare("string_c", Comparison.EQUAL, "zoë"));
    assertThat(where("decimal_c < -1.5"))
        .isEqualTo(compare("decimal_c", Comparison.LESS, new BigDecimal("-1.50")));
    assertThat(where("uuid_c = '" + uuid + "'"))
        .isEqualTo(compare("uuid_c", Comparison.EQUAL, UUID.fromString(uuid)));
    assertThat(where("float_c > 0.1")).isEqualTo(compare("float_c", Comparison.GREATER, 0.1f));
    assertThat(where("timestamptz_c >= '1970-01-01 01:00:01+01'"))
        .isEqualTo(compare("timestamptz_c", Comparison.GREATER_OR_EQUAL, 1_000_000L));
    assertThat(where("date_trunc('day', timestamp_c) >= '1970-01-02'"))
        .isEqualTo(compare("timestamp_c", Comparison.GREATER_OR_EQUAL, 86_400_000_000L));
    assertThat(where("int_c IN (1, 5)"))
        .isEqualTo(new Filter.In(SCHEMA.column("int_c"), List.of(1, 5)));
  }

  @Test
  void aConditionThatDoesNotBoundAColumnPrunesNothing() {
    assertThat(where("int_c = 1 OR string_c = 'a'")).isEqualTo(Filter.ALL);
    assertThat(where("int_c % 2 = 0")).isEqualTo(Filter.ALL);
    assertThat(of("FROM (FROM t LIMIT 3) WHERE int_c = 1")).isEqualTo(Filter.ALL);
    assertThat(of("FROM t a LEFT JOIN range(3) ON int_c = 1")).isEqualTo(Filter.ALL);
  }

  @Test
  void everyUseOfATableCounts() {
    assertThat(of("FROM t WHERE int_c = 1 AND string_c = (SELECT max(string_c) FROM t)"))
        .isEqualTo(Filter.ALL);
    assertThat(of("FROM t WHERE int_c = 1 UNION ALL FROM t WHERE int_c = 2"))
        .isEqualTo(
            new Filter.Or(
                List.of(
                    compare("int_c", Comparison.EQUAL, 1), compare("int_c", Comparison.EQUAL, 2))));
  }

  @Test
  void knowsWhichColumnsAQueryReads() {
    assertThat(read("SELECT count(*) FROM t")).isEmpty();
    assertThat(read("SELECT max(uuid_c) FROM t WHERE int_c = 1")).containsOnly("UUID_c", "INT_c");
    assertThat(read("SELECT 1 FROM t a JOIN t b ON a.int_c = b.float_c"))
        .containsOnly("INT_c", "FLOAT_c");
    assertThat(read("SELECT t FROM t")).hasSameSizeAs(SCHEMA.columns());
  }

  private static List<String> read(String sql) {
    return filters.of(sql, Map.of(TABLE, SCHEMA.columns())).get(TABLE).columns().stream()
        .map(Column::name)
        .toList();
  }

  private static Filter compare(String column, Comparison comparison, Object value) {
    return new Filter.Compare(SCHEMA.column(column), comparison, value);
  }

  private static Filter where(String condition) {
    return of("SELECT count(*) FROM t WHERE " + condition);
  }

  private static Filter of(String sql) {
    return filters.of(sql, Map.of(TABLE, SCHEMA.columns())).get(TABLE).filter();
  }
}
