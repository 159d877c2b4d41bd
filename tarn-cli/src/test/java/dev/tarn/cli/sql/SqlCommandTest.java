package dev.tarn.cli.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Invocation;
import dev.tarn.cli.Main;
import dev.tarn.cli.command.CommandContext;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlCommandTest {
  @TempDir Path folder;

  @Test
  void aScriptStopsAtItsFirstFailureAndKeepsWhatCameBefore() throws IOException {
    Path script =
        Files.writeString(
            folder.resolve("load.sql"),
            """
            CREATE TABLE t (id INT PRIMARY KEY) STORED AS KUDU;
            INSERT INTO t VALUES (1);
              INSERT INTO t VALUES ('two');
            INSERT INTO t VALUES (3);
            """);
    Invocation run = tarn("sql", "-f", script.toString());
    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).isEmpty();
    assertThat(run.err())
        .startsWith("Notice: No Kudu cluster")
        .contains("Error [INVALID_VALUE]: " + script + ", line 3, column 3: Cannot convert 'two'")
        .doesNotContain("\tat ");
    assertThat(printed("json", "FROM t; FROM t WHERE false")).isEqualTo("[{\"id\":1}]\n[]\n");
  }

  @Test
  void verboseAddsAStackTraceOnEitherSideOfTheCommand() {
    assertThat(tarn("sql", "--verbose", "-e", "FROM missing").err()).contains("\tat ");
    assertThat(tarn("--verbose", "sql", "-e", "FROM missing").err()).contains("\tat ");
  }

  @Test
  void theOptionChoosesTheWarehouseBeforeTheEnvironment() {
    Path other = folder.resolve("other place");
    assertThat(tarn("sql", "-w", other.toString(), "-e", "CREATE TABLE t (a INT)").status())
        .isZero();
    assertThat(printed("csv", "SHOW TABLES")).isEqualTo("name\n");
    assertThat(Invocation.of(other, "sql", "--format=csv", "-e", "SHOW TABLES").out())
        .isEqualTo("name\nt\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "query",
        "sql --format xml",
        "sql -e x -f y",
        "sql -e",
        "sql stray",
        "sql -w= -e x",
        "demo --rows 5"
      })
  void wrongUsageEndsWithStatusTwo(String arguments) {
    Invocation run = tarn(arguments.isEmpty() ? new String[0] : arguments.split(" "));
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains("--help");
  }

  @Test
  void aMissingScriptCreatesNoWarehouse() {
    assertThat(tarn("sql", "-f", "missing.sql").err())
        .contains("missing.sql: there is no such file");
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void standardInputMayHaveAByteOrderMarkAndWindowsLineEnds(String charset) throws IOException {
    byte[] input = "\uFEFFSELECT 'é;\r\n' AS a;\r\nSELECT 2 AS b".getBytes(charset);
    assertThat(Invocation.of(folder, input, "sql", "--format", "json", "-f", "-").out())
        .isEqualTo("[{\"a\":\"é;\\r\\n\"}]\n[{\"b\":2}]\n");
  }

  @Test
  void textInAnotherEncodingIsRefused() {
    byte[] input = "SELECT 'é';\n".getBytes(StandardCharsets.ISO_8859_1);
    assertThat(Invocation.of(folder, input, "sql", "-f", "-").err()).contains("is not UTF-8");
  }

  @Test
  void jsonKeepsEveryDigitAndIsValidForEveryType() {
    String sql =
        """
        SET timezone = 'Asia/Kolkata';
        SELECT 170141183460469231731687303715884105727::HUGEINT AS h, 0.0000000100 AS d, 2e23 AS e,
          12345678.5::DOUBLE AS m, 0.1::FLOAT AS f, 'NaN'::DOUBLE AS nan, '-inf'::FLOAT AS inf,
          'a\\x00'::BLOB AS b, INTERVAL 36 HOUR AS i, TIMESTAMP '2026-01-02 03:04:00' AS ts,
          TIMESTAMPTZ '2026-01-01 00:00:00.25Z' AS tz, TIME '10:00' AS t,
          {'k': [1, NULL], 'm': MAP {1: true}} AS s, '{"a": 1}'::JSON AS j, 1 AS x, 2 AS x
        """;
    assertThat(printed("json", sql))
        .isEqualTo(
            """
            [{"h":170141183460469231731687303715884105727,"d":0.0000000100,"e":2e+23,\
            "m":12345678.5,"f":0.1,"nan":"NaN","inf":"-Infinity","b":"a\\\\x00","i":"36:00:00",\
            "ts":"2026-01-02T03:04:00","tz":"2026-01-01T05:30:00.25+05:30","t":"10:00:00",\
            "s":{"k":[1,null],"m":{"1":true}},"j":"{\\"a\\": 1}","x":1,"x_1":2}]
            """);
  }

  @Test
  void csvTellsNullFromEmptyText() {
    assertThat(
            printed(
                "csv",
                "SELECT NULL AS \"a,b\", '' AS e, E'x\\n\"y\"' AS q, ['a', 'b,c', NULL] AS l"))
        .isEqualTo("\"a,b\",e,q,l\n,\"\",\"x\n\"\"y\"\"\",\"[a, 'b,c', NULL]\"\n");
  }

  @Test
  void theTableAlignsWideCharactersAndDisarmsControlCharacters() {
    assertThat(
            printed("table", "FROM (VALUES ('日本語', 1.5), (E'a\\n' || chr(27), NULL)) t(text, n)"))
        .isEqualTo(
            """
             text   │    n
            ────────┼──────
             日本語 │  1.5
             a      │ NULL
             \\x1b   │
            (2 rows)
            """);
  }

  @Test
  void aLongTableWidensAndCutsNothing() {
    assertThat(printed("table", "FROM range(1001) r(n)"))
        .endsWith(" 999\n    n\n──────\n 1000\n(1,001 rows)\n");
  }

  @Test
  void aFailedQueryPrintsNoPartThatPassesForAWhole() {
    String sql = "SELECT if(i < %s, i, error('late')) AS i FROM range(1000000) r(i)";
    assertThat(tarn("sql", "--format=json", "-e", sql.formatted(10)).out()).isEmpty();
    Invocation late = tarn("sql", "--format=json", "-e", sql.formatted(900_000));
    assertThat(late.status()).isEqualTo(1);
    assertThat(late.out()).doesNotContain("]");
  }

  @Test
  void aClosedPipeEndsQuietlyUnlessStatementsAreLeftOut() {
    String endless = "FROM range(1000000000000)";
    assertThat(withFailingOutput("Broken pipe", endless)).isEqualTo(new Invocation(0, "", ""));
    assertThat(withFailingOutput("Broken pipe", endless + "; CHECKPOINT").err())
        .contains("did not run");
    assertThat(withFailingOutput("No space left on device", endless).status()).isEqualTo(1);
  }

  private Invocation withFailingOutput(String reason, String sql) {
    OutputStream failing =
        new ByteArrayOutputStream() {
          @Override
          public void write(byte[] bytes) throws IOException {
            throw new IOException(reason);
          }
        };
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    CommandContext context =
        new CommandContext(InputStream.nullInputStream(), failing, err, Map.of());
    int status = Main.run(context, "sql", "-w", folder.toString(), "-e", sql);
    return new Invocation(status, "", err.toString(StandardCharsets.UTF_8));
  }

  private String printed(String format, String sql) {
    Invocation run = tarn("sql", "--format", format, "-e", sql);
    assertThat(run.err()).isEmpty();
    assertThat(run.status()).isZero();
    return run.out();
  }

  private Invocation tarn(String... arguments) {
    return Invocation.of(folder.resolve("warehouse"), arguments);
  }
}
