package dev.tarn.server.postgres;

import static dev.tarn.server.postgres.WireServer.assertState;
import static dev.tarn.server.postgres.WireServer.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;

class CopyTest {
  @TempDir static Path folder;
  private static WireServer server;
  private static Connection connection;
  private static CopyManager copies;

  @BeforeAll
  static void start() throws SQLException {
    server = new WireServer(folder);
    connection = server.connect();
    copies = connection.unwrap(PGConnection.class).getCopyAPI();
    run(
        connection,
        """
        CREATE TABLE pairs (id INT PRIMARY KEY, name STRING DEFAULT 'none');
        CREATE TABLE kinds (id INT, s STRING, b BOOLEAN, d DECIMAL(20,5), f DOUBLE, day DATE, t TIME, ts TIMESTAMP,
          tz TIMESTAMPTZ, u UUID, bytes BINARY, j JSON, list STRING[], nested INT[][]);
        INSERT INTO kinds VALUES
          (1, E'a\\tb\\n"c",\\\\N', true, -0.00001, 'nan', '0044-03-15 (BC)', '01:02:03.5', '1969-07-20 20:17:40',
           '2026-01-02 03:04:05.678901Z', uuid(), '\\x00\\xff', '{"a": [1]}', ['x y', NULL, '', '\\'], [[1], []]),
          (2, '', false, 100000000, 1e300, 'infinity', '00:00:00', '-infinity', NULL, NULL, '', '"s"', [], NULL),
          (3, '\\.', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
        """);
  }

  @AfterAll
  static void stop() throws SQLException {
    connection.close();
    server.close();
  }

  @BeforeEach
  void empty() throws SQLException {
    run(connection, "TRUNCATE pairs");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "CSV HEADER",
        "(FORMAT binary)",
        "WITH (FORMAT csv, DELIMITER ';', NULL 'nil', QUOTE '''', ESCAPE '\\', HEADER match)",
        "DELIMITER AS E'|'"
      })
  void whatGoesOutComesBackTheSame(String options) throws Exception {
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    assertThat(copies.copyOut("COPY kinds TO STDOUT " + options, data)).isEqualTo(3);
    run(connection, "DROP TABLE IF EXISTS again; CREATE TABLE again AS FROM kinds LIMIT 0");
    assertThat(
            copies.copyIn(
                "COPY again FROM STDIN " + options,
                new ByteArrayInputStream(data.toByteArray()),
                7))
        .isEqualTo(3);
    assertThat(run(connection, "FROM again ORDER BY id"))
        .isEqualTo(run(connection, "FROM kinds ORDER BY id"));
  }

  @Test
  void ordinaryFilesLoad() throws Exception {
    load("COPY pairs FROM STDIN CSV", "\uFEFF1,a\r\n2,\"b\r\n\"\"c\"\r\n3,\r\n4,\"\"");
    load("COPY pairs FROM STDIN", "5\t\\101\\x42\\\\\n6\t\\N\n\\.\n");
    load("COPY public.pairs (id) FROM STDIN", "7\r");
    load("COPY pairs FROM STDIN", "");
    assertThat(run(connection, "FROM pairs ORDER BY id"))
        .containsExactly("1|a", "2|b\r\n\"c", "3|null", "4|", "5|AB\\", "6|null", "7|none");
  }

  @Test
  void aFaultAnywhereLoadsNothing() throws Exception {
    String good = IntStream.range(0, 20_000).mapToObj(i -> i + ",x\n").collect(joining());
    String sql = "COPY pairs FROM STDIN CSV";
    assertThat(assertState("22P02", () -> load(sql, good + "x,y\n")).getMessage())
        .contains("Row 20001", "column id");
    for (String json : List.of("{", "1 2", "[1]]", "\"open")) {
      assertThat(
              assertState("22P02", () -> load("COPY kinds (j) FROM STDIN", json + "\n"))
                  .getMessage())
          .contains("column j");
    }
    assertState("22P04", () -> load(sql, "1,2,3\n"));
    assertState("22P04", () -> load(sql, "1,\"open\n"));
    assertState("22P04", () -> load(sql, "1,a\n\\.\n2,b\n"));
    assertState("23505", () -> load(sql, good + "7,again\n"));
    assertState(
        "22021",
        () -> copies.copyIn(sql, new ByteArrayInputStream(new byte[] {'1', ',', (byte) 0xE9})));

    CopyIn abandoned = copies.copyIn(sql);
    abandoned.writeToCopy(good.getBytes(UTF_8), 0, 100);
    abandoned.flushCopy();
    try (Connection other = server.connect()) {
      run(other, "INSERT INTO pairs VALUES (-1, 'not kept waiting')");
    }
    abandoned.cancelCopy();
    assertThat(run(connection, "SELECT count(*) FROM pairs")).containsExactly("1");
    assertThat(load(sql, good)).isEqualTo(20_000);
  }

  private static long load(String sql, String data) throws SQLException, IOException {
    return copies.copyIn(sql, new ByteArrayInputStream(data.getBytes(UTF_8)));
  }
}
