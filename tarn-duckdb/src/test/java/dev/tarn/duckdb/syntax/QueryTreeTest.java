package dev.tarn.duckdb.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueryTreeTest {
  private static DuckDb duck;
  private static DuckConnection connection;
  private static SqlParser parser;

  @BeforeAll
  static void open(@TempDir Path folder) {
    duck = DuckDb.open(folder);
    connection = duck.connect();
    parser = new SqlParser(connection);
    connection.execute(
        "CREATE TABLE t AS SELECT -3 AS a, 'it''s' AS s, [1, 2] AS l, '{\"k\": 5}'::JSON AS j,"
            + " TIMESTAMP '2026-02-03 04:05:06.789' AS ts");
  }

  @AfterAll
  static void close() {
    connection.close();
    duck.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-a",
        "-(-a)",
        "1 - -3",
        "2 - (3 - a)",
        "a // 2",
        "a ** 2",
        "2 ^ a",
        "1e0",
        "1.50",
        "3!",
        "a & 1",
        "s || 'x''y'",
        "s LIKE 'it%'",
        "s NOT ILIKE 'x'",
        "s SIMILAR TO 'i.*'",
        "x'00'",
        "s LIKE 'a' ESCAPE '$'",
        "trim(BOTH 'i' FROM s)",
        "position('t' IN s)",
        "substring(s FROM 2 FOR 1)",
        "left(s, 1)",
        "l[1]",
        "l[1:1]",
        "[a, 2]",
        "{'k': a}",
        "{'k': a}['k']",
        "j -> 'k'",
        "j ->> 'k'",
        "a IN (1, -3)",
        "a NOT IN (1)",
        "a IN l",
        "a NOT BETWEEN 1 AND 2",
        "a IS DISTINCT FROM NULL",
        "(a > 0) IS TRUE",
        "CASE a WHEN -3 THEN 'y' END",
        "coalesce(a, 1.5)",
        "nullif(a, 1)",
        "if(a > 0, 1, 2)",
        "a::DECIMAL(5,1)",
        "a::DECIMAL",
        "a::NUMERIC(4)",
        "a::HUGEINT",
        "a::FLOAT",
        "TRY_CAST(s AS INT)",
        "l::BIGINT[]",
        "ts::TIMESTAMP(0)",
        "ts::DATE",
        "ts + INTERVAL 1 DAY",
        "ts + INTERVAL '2 hours'",
        "extract(YEAR FROM ts)",
        "ts AT TIME ZONE 'Asia/Tokyo'",
        "TRY(s::INT)",
        "count(*)",
        "count(DISTINCT a) FILTER (a < 0)",
        "rank() OVER (PARTITION BY s ORDER BY a DESC)",
        "lag(a, 1, 7) OVER ()",
        "count(*) OVER ()",
        "sum(a) OVER (ORDER BY a ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)",
        "(SELECT 4)",
        "a IN (SELECT -3)",
        "a > ALL (SELECT -9)",
        "NOT EXISTS (SELECT 1)"
      })
  void anExpressionPrintsBackToTheSameValueAndType(String expression) {
    String printed =
        parser.tree("SELECT " + expression + " FROM t").select().items().get(0).expr().sql();

    assertThat(evaluate(printed)).as(printed).isEqualTo(evaluate(expression));
  }

  @Test
  void anExpressionThatDuckDbCannotPrintAroundItsChildrenIsRefused() {
    assertThatThrownBy(() -> parser.tree("SELECT {'k': a}.k FROM t").select())
        .hasMessageContaining("cannot be taken apart");
  }

  @Test
  void aCteHidesATableOnlyWhereItIsInScope() {
    assertThat(tables("WITH t AS (FROM t) FROM t, main.t")).containsExactly("t", "main.t");
    assertThat(tables("FROM (WITH t AS (SELECT 1) FROM t), u WHERE EXISTS (FROM T)"))
        .containsExactly("u", "T");
    assertThat(tables("WITH RECURSIVE r AS (FROM r UNION ALL FROM r, u) FROM r"))
        .containsExactly("r", "u");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "WITH x AS (DELETE FROM t RETURNING *) SELECT * FROM x",
        "DROP TABLE t",
        "SELECT 1; DROP TABLE t",
        "COPY (PIVOT t ON a) TO 'x'"
      })
  void onlyQueriesParse(String sql) {
    assertThatThrownBy(() -> parser.parse(sql)).hasMessageContaining("neither a query");
    assertThat(connection.value("SELECT count(*) FROM t")).isEqualTo(1L);
  }

  @Test
  void theFunctionListsCoverDuckDbsCatalog() {
    assertThat(Functions.AGGREGATES).containsAll(functions("function_type = 'aggregate'"));
    assertThat(Functions.VOLATILE).containsAll(functions("stability = 'VOLATILE'"));
    assertThat(Functions.PER_QUERY).containsAll(functions("stability = 'CONSISTENT_WITHIN_QUERY'"));
  }

  private static List<String> functions(String condition) {
    return ((List<?>)
            connection.value(
                "SELECT list(function_name) FROM duckdb_functions() WHERE " + condition))
        .stream().map(String::valueOf).toList();
  }

  private static List<String> tables(String sql) {
    List<String> names = new ArrayList<>();
    parser
        .tree(sql)
        .redirect(
            source -> {
              names.add(String.join(".", ((Source.Current) source).path()));
              return Optional.empty();
            });
    return names;
  }

  private static Object evaluate(String expression) {
    return connection.value(
        "SELECT [typeof(v), v::VARCHAR] FROM (SELECT " + expression + " AS v FROM t)");
  }
}
