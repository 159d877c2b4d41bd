package dev.tarn.engine.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Ddl;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.statement.Layout;
import dev.tarn.engine.statement.Layout.Limit;
import dev.tarn.engine.statement.Layout.Range;
import dev.tarn.engine.statement.Layout.RangeClause;
import dev.tarn.engine.statement.NamePattern;
import dev.tarn.engine.statement.ObjectName;
import dev.tarn.engine.statement.Statement;
import dev.tarn.engine.statement.TableChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatementParserTest {
  private static final List<String> SAMPLES =
      List.of(
          "CREATE TABLE IF NOT EXISTS s . t ( a INT NOT NULL DEFAULT - 1 , b DECIMAL ( 5 , 2 ) [ ] ,"
              + " PRIMARY KEY ( a ) ) PARTITION BY HASH ( a ) PARTITIONS 2 , RANGE ( a ) ( PARTITION"
              + " 1 <= VALUES < ( 2 ) , PARTITION VALUE = 3 ) WITH ( 'a' = 'b' )",
          "CREATE ANALYTICAL VIEW v PRIMARY KEY ( a ) SEQUENCE COLUMN ( s ) STEP SIZE 10 AS ( FROM t )",
          "WITH w AS ( FROM t ) UPDATE t x SET a = [ 1 , 2 ] , b = DEFAULT FROM w WHERE a = 'x'",
          "UPSERT INTO t ( a , `b` ) VALUES ( 1 , DEFAULT ) , ( - 2 , $$x$$ )",
          "ALTER TABLE t ADD COLUMN c TIMESTAMP ( 3 ) WITH TIME ZONE DEFAULT NULL",
          "REFRESH FULL ALL ANALYTICAL VIEWS LIKE 'a*' FROM 1 TO 2",
          "OPTIMIZE t DELETES WITH ( 'delete-granularity' = 'file' )");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "FROM t SELECT a",
        "(VALUES (1), (2))",
        "PIVOT t ON a USING sum(b)",
        "SUMMARIZE t",
        "WITH update (a) AS (SELECT 1), b AS (FROM update) SELECT (a) delete FROM b",
        "SELECT {'a': [1, 2][1:2]} ->> '$.a', a <=> b /* ) */, E'\\')', $q$`$q$, '`'"
      })
  void queriesPassUntouched(String sql) {
    assertThat(parse(sql)).isEqualTo(new Statement.Query(sql));
  }

  @Test
  void backticksBecomeDoubleQuotes() {
    assertThat(parse("/* first */ SELECT `a``\"b` FROM `t` -- last"))
        .isEqualTo(new Statement.Query("SELECT \"a`\"\"b\" FROM \"t\""));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "PRIMARY KEY (a, b) PARTITION BY HASH (a) PARTITIONS 2, HASH PARTITIONS 3, RANGE (b)"
            + " SEQUENCE COLUMN s STEP SIZE 10 STORED AS KUDU TBLPROPERTIES ('k' = 'v')",
        "primary key (a, `b`) hash(a) partitions 2 hash partitions 3 range(b)"
            + " sequence column (s) step size 10 tblproperties ('k'='v') stored as kudu",
        "STORED AS KUDU SEQUENCE COLUMN s STEP SIZE 1_0 PRIMARY KEY (a, b) WITH (k = v)"
            + " PARTITION BY RANGE (b), HASH (a) PARTITIONS 2 HASH PARTITIONS 3"
      })
  void viewClausesComeInManySpellings(String clauses) {
    Layout layout =
        new Layout(
            List.of("a", "b"),
            List.of(new HashLevel(List.of("a"), 2), new HashLevel(List.of(), 3)),
            new RangeClause(List.of("b"), List.of(new Range(null, null))),
            List.of(),
            Storage.KUDU,
            Map.of("k", "v"));
    assertThat(parse("CREATE ANALYTICAL VIEW v " + clauses + " AS FROM t"))
        .isEqualTo(
            new Statement.CreateAnalyticalView(
                new ObjectName(null, "v"), false, layout, "s", 10L, "FROM t"));
  }

  @Test
  void rangesReadInEitherDirection() {
    Range range =
        new Range(
            new Limit(List.of("-1", "'a'"), true), new Limit(List.of("2 * (3)", "'b'"), false));
    assertThat(
            List.of("(-1, 'a') <= VALUES < (2 * (3), 'b')", "(2 * (3), 'b') > VALUES >= (-1, 'a')"))
        .map(bounds -> parse("ALTER TABLE t ADD IF NOT EXISTS RANGE PARTITION " + bounds))
        .containsOnly(
            new Statement.AlterTable(
                new ObjectName(null, "t"), new TableChange.AddRange(range, true)));
  }

  @Test
  void refreshTakesPatternsAndBounds() {
    assertThat(
            parse("REFRESH INCREMENTAL ANALYTICAL VIEWS 'a*|b' FROM -5 TO TIMESTAMP '2026-01-01'"))
        .isEqualTo(
            new Statement.RefreshViews(
                false,
                new NamePattern("a*|b"),
                new Statement.RefreshOptions(false, "-5", "TIMESTAMP '2026-01-01'")));
    assertThat(
            Stream.of("a", "abc", "b", "bc", "x")
                .map(TableName::of)
                .filter(new NamePattern("A*|b")::matches))
        .map(TableName::name)
        .containsExactly("a", "abc", "b");
  }

  @Test
  void anAssignmentEndsOnlyAtItsOwnLevel() {
    assertThat(
            parse(
                "UPDATE t SET a = b IS DISTINCT FROM c, set = f(1, (FROM u WHERE x)) FROM u, v WHERE a"))
        .isEqualTo(
            new Statement.Update(
                new Statement.Selection("", new ObjectName(null, "t"), null, "u, v", "a"),
                List.of(
                    new Statement.Assignment("a", "b IS DISTINCT FROM c"),
                    new Statement.Assignment("set", "f(1, (FROM u WHERE x))"))));
  }

  @Test
  void everyKeywordIsAColumnNameOrIsQuotedInDdl() {
    for (String keyword : StatementParser.keywords()) {
      String name = Ddl.name(keyword);
      Statement.CreateTable create =
          (Statement.CreateTable)
              parse(
                  "CREATE TABLE %1$s (%1$s INT, PRIMARY KEY (%1$s)) PARTITION BY RANGE (%1$s)"
                      .formatted(name));
      assertThat(create.layout().range().columns()).containsExactly(keyword);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          CREATE TABEL t (a INT)                | column 8: Expected ANALYTICAL, DATABASE, EXTERNAL, OR, SCHEMA, TABLE or VIEW, but found "TABEL"
          CREATE TABLE t (a INT, b)             | column 25: Expected a name, but found ")"
          CREATE TABLE t (a INTEGRAL)           | column 19: INTEGRAL is not a column type
          CREATE TABLE t (a INT                 | column 16: This ( is never closed
          CREATE TABLE t (a INT DEFAULT now())  | column 31: The default of a must be a constant, not now()
          CREATE TABLE t (a INT UNIQUE)         | column 23: Expected
          DROP TABLE                            | column 11: Expected
          DELETE FROM t WHERE                   | column 20: Expected a query or an expression, but found the end
          DELETE FROM t WHERE a) OR (b          | column 22: This ) closes nothing
          DELETE FROM t WHERE a RETURNING a     | column 23: RETURNING is not supported
          SELECT 'a                             | column 8: The quote or comment that starts here is never closed
          SELECT 1; SELECT 2                    | column 9: Send one statement at a time
          EXPLAIN DELETE FROM t                 | column 9: Expected a query
          BEGIN                                 | column 1: BEGIN is not supported
          """)
  void aFaultIsPointedAt(String sql, String message) {
    assertThatThrownBy(() -> parse(sql))
        .isInstanceOf(TarnException.class)
        .hasMessageStartingWith("line 1, " + message);
  }

  @Test
  void damagedStatementsParseOrFailCleanly() {
    Random random = new Random(7);
    List<String> vocabulary = List.of(String.join(" ", SAMPLES).split(" "));
    int refused = 0;
    for (int round = 0; round < 3000; round++) {
      List<String> words = new ArrayList<>(List.of(SAMPLES.get(round % SAMPLES.size()).split(" ")));
      for (int edit = random.nextInt(3); edit > 0; edit--) {
        int at = random.nextInt(words.size());
        words.set(
            at, random.nextBoolean() ? "" : vocabulary.get(random.nextInt(vocabulary.size())));
      }
      try {
        parse(String.join(" ", words));
      } catch (TarnException failure) {
        assertThat(failure).hasMessageStartingWith("line 1, column ");
        refused++;
      }
    }
    assertThat(refused).isBetween(1000, 2000);
  }

  private static Statement parse(String sql) {
    return StatementParser.parse(SourceText.of(sql)).statement();
  }

  @Test
  void anEscapeStringMayGiveItsBytesByNumber() {
    assertThat(Lexeme.split("E'\\x01\\001\\1012\\xC3\\xa9\\t\\xyz\\\\x41\\9'''").get(0).value())
        .isEqualTo("\1\1A2é\txyz\\x419'");
  }
}
