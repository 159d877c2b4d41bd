package dev.tarn.server.postgres;

import static dev.tarn.server.postgres.WireServer.assertState;
import static dev.tarn.server.postgres.WireServer.rows;
import static dev.tarn.server.postgres.WireServer.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.util.PGInterval;

/** Statements, values and transactions, through pgjdbc. */
class QueriesTest {
  @TempDir static Path folder;
  private static WireServer server;
  private Connection connection;

  @BeforeAll
  static void start() {
    server = new WireServer(folder);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @BeforeEach
  void connect() throws SQLException {
    connection = server.connect();
    run(connection, "SET TIME ZONE 'UTC'");
  }

  @AfterEach
  void disconnect() throws SQLException {
    connection.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          true                                       | bool        | t
          1::TINYINT                                 | int2        | 1
          170141183460469231731687303715884105727    | numeric     | 170141183460469231731687303715884105727
          -0.050::DECIMAL(5,3)                       | numeric     | -0.050
          100::DOUBLE                                | float8      | 100
          12345678.5::DOUBLE                         | float8      | 12345678.5
          1e15::DOUBLE                               | float8      | 1e+15
          1.5e-7::FLOAT                              | float4      | 1.5e-07
          '-inf'::DOUBLE                             | float8      | -Infinity
          '\\x00a'::BLOB                             | bytea       | \\x0061
          DATE '0044-03-15 (BC)'                     | date        | 0044-03-15 BC
          TIMESTAMP '2026-01-02 03:04:05.060'        | timestamp   | 2026-01-02 03:04:05.06
          TIMESTAMPTZ '2026-01-02 03:04:05+02'       | timestamptz | 2026-01-02 01:04:05+00
          'infinity'::TIMESTAMP                      | timestamp   | infinity
          TIMETZ '01:02:03-05:30'                    | timetz      | 01:02:03-05:30
          INTERVAL '14 months -1 day 2.5 seconds'    | interval    | 1 year 2 mons -1 days +00:00:02.5
          ['a b', NULL, 'null', '', 'q"']            | _text       | {"a b",NULL,"null","","q\\""}
          {a: [1, 2], b: DATE '2026-01-02'}          | json        | {"a":[1,2],"b":"2026-01-02"}
          [[1], []]                                  | json        | [[1],[]]
          """)
  void valuesLookAsTheyDoInPostgres(String expression, String type, String text)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      ResultSet result = statement.executeQuery("SELECT " + expression);
      assertThat(result.getMetaData().getColumnTypeName(1)).isEqualTo(type);
      assertThat(rows(result)).containsExactly(text);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"binaryTransfer=false", "prepareThreshold=-1", "preferQueryMode=simple"})
  void everyTypeGoesInAndComesBack(String mode) throws SQLException {
    List<Object> values =
        List.of(
            true,
            -7,
            Long.MIN_VALUE,
            1.1f,
            -2.5e-300,
            new BigDecimal("-12345678901234567890.000100"),
            "it's \\ ünï 🙂 $1 ?",
            LocalDate.of(1500, 2, 28),
            LocalTime.of(23, 59, 59, 999_999_000),
            LocalDateTime.of(1969, 12, 31, 23, 59, 59, 1000),
            OffsetDateTime.parse("2026-03-08T07:30:00Z"),
            UUID.fromString("ffffffff-0000-4000-8000-000000000001"));
    try (Connection client = server.connect(mode)) {
      run(
          client,
          "DROP TABLE IF EXISTS kinds; CREATE TABLE kinds (a BOOLEAN, b INT, c BIGINT, d FLOAT, e DOUBLE,"
              + " f DECIMAL(30,6), g STRING, h DATE, i TIME, j TIMESTAMP, k TIMESTAMPTZ, l UUID, m BINARY, n INT[],"
              + " o STRING[])");
      try (PreparedStatement insert =
          client.prepareStatement(
              "INSERT INTO kinds VALUES (?" + ", ?".repeat(12) + ", ?::INT[], ?::TEXT[])")) {
        for (int i = 0; i < values.size(); i++) {
          insert.setObject(i + 1, values.get(i));
        }
        insert.setBytes(13, new byte[] {0, -1, '\\', '\''});
        insert.setObject(14, new int[] {1, -2});
        insert.setArray(15, client.createArrayOf("text", new String[] {"a,\"b", null}));
        assertThat(insert.executeUpdate()).isEqualTo(1);
      }
      try (PreparedStatement select =
          client.prepareStatement("SELECT * FROM kinds WHERE b = ? AND k = ?")) {
        select.setInt(1, -7);
        select.setObject(2, values.get(10));
        ResultSet row = select.executeQuery();
        assertThat(row.next()).isTrue();
        for (int i = 0; i < values.size(); i++) {
          assertThat((Object) row.getObject(i + 1, values.get(i).getClass()))
              .isEqualTo(values.get(i));
        }
        assertThat(row.getBytes("m")).containsExactly(0, -1, '\\', '\'');
        assertThat((Integer[]) row.getArray("n").getArray()).containsExactly(1, -2);
        assertThat((String[]) row.getArray("o").getArray()).containsExactly("a,\"b", null);
      }
    }
  }

  @Test
  void parametersWithoutATypeTakeThatOfTheirPlace() throws SQLException {
    try (Connection client = server.connect("stringtype=unspecified")) {
      run(client, "CREATE TABLE prices (id INT PRIMARY KEY, price DECIMAL(5,2), seen TIMESTAMP)");
      run(client, "INSERT INTO prices VALUES (1, 1.24, '2026-01-02 10:00:00')");
      String sql = "SELECT id + ? FROM prices WHERE price > ? AND id = ANY(?) AND seen = ?";
      try (PreparedStatement select = client.prepareStatement(sql)) {
        assertThat(select.getParameterMetaData().getParameterTypeName(3)).isEqualTo("_int4");
        select.setString(1, "2");
        select.setString(2, "1.239");
        select.setString(3, "{1,2}");
        select.setString(4, "2026-01-02 10:00:00+05");
        assertThat(rows(select.executeQuery())).containsExactly("3");
        select.setString(3, "{1.5}");
        assertState("22P02", select::executeQuery);
      }
      try (PreparedStatement select = client.prepareStatement("SELECT DATE '2026-01-01' + ?")) {
        select.setObject(1, new PGInterval(0, 1, 2, 3, 0, 0));
        assertThat(rows(select.executeQuery())).containsExactly("2026-02-03 03:00:00");
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          round((2 / 3)::numeric, 5)                       | 0.66667
          round(CAST(2 / 3 AS NUMERIC), 5)                 | 0.66667
          '12345678901234567890'::numeric + (1.2345)::decimal | 12345678901234567891.2345
          1.234567 = ANY('{1.234567}'::numeric[])          | t
          1.239::numeric(5,2)                              | 1.24
          CASE WHEN true THEN 1 END::oid::text             | 1
          octet_length('\\x00ff41'::bytea)                 | 3
          """)
  void postgresCastsKeepTheirMeaning(String expression, String text) throws SQLException {
    assertThat(run(connection, "SELECT " + expression)).containsExactly(text);
  }

  @Test
  void bytesAndArraysAreReadAsTheyArePrinted() throws SQLException {
    run(
        connection,
        "CREATE TABLE dumped (id INT PRIMARY KEY, b BINARY, s STRING, list INT[], j JSON)");
    run(connection, "INSERT INTO dumped VALUES (1, '\\x00ff41', '\\x00ff41', '{1,NULL}', '{}')");
    assertThat(run(connection, "FROM dumped")).containsExactly("1|\\x00ff41|\\x00ff41|{1,NULL}|{}");
    run(connection, "UPDATE dumped SET b = '\\x0102', s = '{a}' WHERE b = '\\x00ff41'");
    assertThat(run(connection, "SELECT s FROM dumped WHERE b = '\\x0102' AND s = '{a}'"))
        .containsExactly("{a}");
  }

  @Test
  void aWholeNumericParameterIsStillADecimal() throws SQLException {
    try (PreparedStatement square = connection.prepareStatement("SELECT ? * ?")) {
      square.setBigDecimal(1, new BigDecimal(100_000));
      square.setBigDecimal(2, new BigDecimal(100_000));
      assertThat(rows(square.executeQuery())).containsExactly("10000000000");
    }
    run(connection, "PREPARE square (BIGINT) AS SELECT $1 * $1");
    assertThat(run(connection, "EXECUTE square (100000)")).containsExactly("10000000000");
  }

  @ParameterizedTest
  @CsvSource({"GMT-05:30, +05:30", "EST, -05", "PST, -08", "+03:00, -03", "GMT+3, -03", "0, +00"})
  void zonesAreTakenAsDriversNameThem(String zone, String offset) throws SQLException {
    run(connection, "SET TimeZone = '" + zone + "'");
    assertThat(run(connection, "SELECT TIMESTAMPTZ '2026-01-01 00:00:00'"))
        .containsExactly("2026-01-01 00:00:00" + offset);
  }

  @Test
  void parametersAreRoutedAndPruned() throws SQLException {
    run(
        connection,
        """
        CREATE TABLE sales PRIMARY KEY (id) AS SELECT range AS id, range % 3 AS region FROM range(3000);
        CHECKPOINT sales;
        CREATE ANALYTICAL VIEW by_region AS SELECT region, count(*) AS n FROM sales GROUP BY region;
        REFRESH ANALYTICAL VIEW by_region
        """);
    try (PreparedStatement routed =
            connection.prepareStatement("EXPLAIN SELECT count(*) FROM sales WHERE region = ?");
        PreparedStatement pruned =
            connection.prepareStatement("EXPLAIN SELECT * FROM sales WHERE id = ?")) {
      routed.setInt(1, 2);
      pruned.setLong(1, 77);
      assertThat(rows(routed.executeQuery(), "step", "name")).contains("view|by_region");
      assertThat(rows(pruned.executeQuery(), "detail"))
          .anyMatch(detail -> detail.startsWith("1 of 4 files"));
    }
  }

  @Test
  void aBatchIsOneCommit() throws SQLException {
    run(connection, "CREATE TABLE batched (id INT PRIMARY KEY, name STRING)");
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO batched VALUES (?, ?)")) {
      for (int id : new int[] {1, 2, 3}) {
        insert.setInt(1, id);
        insert.setString(2, "n" + id);
        insert.addBatch();
      }
      assertThat(insert.executeBatch()).containsExactly(1, 1, 1);
      for (int id : new int[] {4, 2, 5}) {
        insert.setInt(1, id);
        insert.addBatch();
      }
      assertThat((Throwable) assertState("23505", insert::executeBatch))
          .isInstanceOf(BatchUpdateException.class);
    }
    assertThat(run(connection, "SELECT id FROM batched ORDER BY id"))
        .containsExactly("1", "2", "3");
  }

  @Test
  void aPreparedStatementSurvivesAChangedTable() throws SQLException {
    try (Connection client = server.connect("prepareThreshold=1")) {
      run(client, "CREATE TABLE growing AS SELECT 1 AS n");
      try (PreparedStatement select = client.prepareStatement("SELECT * FROM growing")) {
        assertThat(rows(select.executeQuery())).containsExactly("1");
        assertThat(rows(select.executeQuery())).containsExactly("1");
        run(connection, "ALTER TABLE growing ALTER n TYPE BIGINT");
        assertThat(rows(select.executeQuery())).containsExactly("1");
      }
    }
  }

  @Test
  void cursorsStreamBesideOtherStatements() throws SQLException {
    connection.setAutoCommit(false);
    try (Statement endless = connection.createStatement()) {
      endless.setFetchSize(1000);
      ResultSet numbers = endless.executeQuery("FROM range(1000000000000)");
      run(connection, "DECLARE letters CURSOR FOR SELECT chr(97 + range::INT) FROM range(5)");
      for (int i = 0; i < 5000; i++) {
        assertThat(numbers.next()).isTrue();
        assertThat(numbers.getLong(1)).isEqualTo(i);
        if (i == 1500) {
          assertThat(run(connection, "FETCH 2 FROM letters")).containsExactly("a", "b");
          run(connection, "MOVE letters");
        }
      }
    }
    assertThat(run(connection, "FETCH ALL letters")).containsExactly("d", "e");
    connection.commit();
    assertState("34000", () -> run(connection, "FETCH letters"));
  }

  @Test
  void aCancelOrTheTimeLimitStopsOneStatement() throws Exception {
    String endless = "SELECT sum(range) FROM range(1000000000000)";
    CompletableFuture<?> running =
        CompletableFuture.runAsync(() -> assertState("57014", () -> run(connection, endless)));
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              connection.unwrap(PGConnection.class).cancelQuery();
              return running.isDone();
            });
    running.get();
    run(connection, "SET statement_timeout = '100ms'");
    assertThat(assertState("57014", () -> run(connection, endless)).getMessage())
        .contains("time limit");
    run(connection, "RESET statement_timeout");
    assertThat(run(connection, "SELECT 1")).containsExactly("1");
  }

  @Test
  void aRollbackIsNeverClaimedForAWrite() throws SQLException {
    run(connection, "CREATE TABLE kept (id INT PRIMARY KEY)");
    connection.setAutoCommit(false);
    run(connection, "SET view_routing = off; DELETE FROM kept");
    connection.rollback();
    assertThat(run(connection, "SHOW view_routing")).containsExactly("on");

    Savepoint before = connection.setSavepoint();
    run(connection, "SET view_routing = off");
    connection.rollback(before);
    assertThat(run(connection, "SHOW view_routing")).containsExactly("on");
    run(connection, "INSERT INTO kept VALUES (1)");
    assertState("0A000", () -> connection.rollback(before));
    assertThat(assertState("0A000", connection::rollback).getMessage())
        .contains("the earlier change stays");

    run(connection, "INSERT INTO kept VALUES (2)");
    assertThat(
            assertState("23505", () -> run(connection, "INSERT INTO kept VALUES (2)")).getMessage())
        .contains("Nothing is rolled back");
    assertState("25P02", () -> run(connection, "SELECT 1"));
    assertState("0A000", connection::commit);

    connection.setAutoCommit(true);
    assertThat(
            assertState("42P01", () -> run(connection, "INSERT INTO kept VALUES (3); FROM missing"))
                .getMessage())
        .contains("Nothing is rolled back");
    assertThat(run(connection, "SELECT count(*) FROM kept")).containsExactly("3");

    connection.setAutoCommit(false);
    connection.setReadOnly(true);
    assertState("25006", () -> run(connection, "DELETE FROM kept"));
    connection.rollback();
    connection.setReadOnly(false);
    run(connection, "DELETE FROM kept");
    connection.commit();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELEC 1                           | 42601
          SELECT nothing                    | 42703
          SELECT nothing()                  | 42883
          SELECT 'x'::INT                   | 22P02
          FROM read_text('x')               | 42501
          COPY (SELECT 1) TO 'x'            | 42501
          COPY (DROP TABLE x) TO STDOUT     | 42601
          SET nothing = 1                   | 42704
          SET client_encoding = 'LATIN1'    | 22023
          DECLARE c CURSOR FOR SELECT 1     | 25P01
          """)
  void failuresHaveTheirStates(String sql, String state) throws SQLException {
    assertState(state, () -> run(connection, sql));
    assertThat(run(connection, "SELECT 1")).containsExactly("1");
  }

  @Test
  void settingsHavePostgresNames() throws SQLException {
    run(
        connection,
        "CREATE SCHEMA shop; SET search_path = \"$user\", shop, public; SET TIME ZONE -5");
    assertThat(connection.getSchema()).isEqualTo("shop");
    assertThat(
            run(
                connection,
                "SELECT TIMESTAMPTZ '2026-01-01 00:00:00Z', current_user, current_database()"))
        .containsExactly("2025-12-31 19:00:00-05|tarn|tarn");
    assertThat(connection.unwrap(PGConnection.class).getParameterStatus("TimeZone"))
        .isEqualTo("Etc/GMT+5");
    assertThat(connection.getTransactionIsolation())
        .isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
    assertThat(connection.isValid(60)).isTrue();
    run(connection, "DISCARD ALL");
    assertThat(connection.getSchema()).isEqualTo("public");
  }

  @Test
  void bytesAndNumbersMeanTheSameInEveryKindOfStatement() throws SQLException {
    for (String sql :
        """
        CREATE TABLE blobs (id INT, b BYTEA DEFAULT '\\x00ff', s STRING DEFAULT '\\x00ff')
        ALTER TABLE blobs ADD COLUMN c BINARY NOT NULL DEFAULT '\\x00ff'
        INSERT INTO blobs (id) VALUES (1)
        PREPARE typed (int, bytea) AS INSERT INTO blobs (id, b) VALUES ($1, $2)
        EXECUTE typed (2, '\\x00ff')
        PREPARE untyped AS INSERT INTO blobs (id, b, c) VALUES ($1, $2, '\\x00ff')
        EXECUTE untyped (3, '\\x00ff')
        INSERT INTO blobs (id, b) VALUES (4, bytea '\\x00ff')
        CREATE TABLE copied AS SELECT '\\x00ff'::bytea, 1.123456::numeric, count(*) FROM blobs WHERE b = '\\x00ff'
        CREATE VIEW found AS SELECT id FROM blobs WHERE b = '\\x00ff'
        PREPARE exact (numeric, int[], numeric[]) AS SELECT $1, $2[2], $3[1] = numeric '1.123456'
        """
            .lines()
            .toList()) {
      run(connection, sql);
    }
    assertThat(run(connection, "SELECT DISTINCT b, s, c FROM blobs"))
        .containsExactly("\\x00ff|\\x00ff|\\x00ff");
    assertThat(run(connection, "FROM copied")).containsExactly("\\x00ff|1.123456|4");
    assertThat(run(connection, "FROM found")).hasSize(4);
    assertThat(run(connection, "(SELECT id FROM blobs WHERE b = '\\x00ff')")).hasSize(4);
    assertThat(run(connection, "EXECUTE exact (1.123456, '{1,2}', '{1.123456}')"))
        .containsExactly("1.123456|2|t");
  }

  @Test
  void aTableMayBeNamedLikeOneOfTheCatalogsFunctions() throws SQLException {
    for (String table : List.of("version", "operator")) {
      run(connection, "CREATE TABLE " + table + " (user_id INT)");
      run(connection, "INSERT INTO " + table + " (user_id) VALUES (7)");
      assertThat(run(connection, "SELECT user_id FROM " + table)).containsExactly("7");
    }
  }

  @Test
  void binaryParametersPassThroughADescribedStatement() throws SQLException {
    run(connection, "CREATE TABLE selected (id BIGINT, d DECIMAL(38,10), b BINARY)");
    try (Connection binary = server.connect("prepareThreshold=-1");
        PreparedStatement insert = binary.prepareStatement("INSERT INTO selected SELECT ?, ?, ?");
        PreparedStatement sum = binary.prepareStatement("SELECT ? * id, ? + 1 FROM selected")) {
      insert.setLong(1, Long.MAX_VALUE);
      insert.setBigDecimal(2, new BigDecimal("1.0000000001"));
      insert.setBytes(3, new byte[] {0, -1});
      assertThat(insert.executeUpdate()).isOne();
      sum.setBigDecimal(1, new BigDecimal(2));
      sum.setBigDecimal(2, new BigDecimal("0.123456"));
      assertThat(rows(sum.executeQuery())).containsExactly("18446744073709551614|1.123456");
    }
    assertThat(run(connection, "FROM selected"))
        .containsExactly("9223372036854775807|1.0000000001|\\x00ff");
  }

  @ParameterizedTest
  @ValueSource(strings = {"prepareThreshold=1", "prepareThreshold=-1"})
  void aPreparedStatementKeepsTheDigitsOfLaterValues(String mode) throws SQLException {
    run(
        connection,
        "DROP TABLE IF EXISTS prices; CREATE TABLE prices AS SELECT 1.50::DECIMAL(9,2) AS p");
    try (Connection client = server.connect(mode);
        PreparedStatement select = client.prepareStatement("SELECT p, p + ? FROM prices")) {
      for (String value : List.of("0.1", "2", "0.001", "0.123456", "0.1234567")) {
        select.setBigDecimal(1, new BigDecimal(value));
        ResultSet row = select.executeQuery();
        assertThat(row.next()).isTrue();
        assertThat(row.getBigDecimal(2))
            .isEqualTo(new BigDecimal("1.50").add(new BigDecimal(value)));
        assertThat(row.getMetaData().getScale(1)).isEqualTo(2);
      }
      run(connection, "DROP TABLE prices; CREATE TABLE prices AS SELECT 1.2345::DECIMAL(9,4) AS p");
      assertThat(rows(select.executeQuery())).containsExactly("1.2345|1.3579567");
    }
  }

  @Test
  void aCursorThatFailedGivesNoMoreRows() throws SQLException {
    run(
        connection,
        "DECLARE broken CURSOR WITH HOLD FOR SELECT if(range = 3000000, error('x'), range)"
            + " FROM range(4000000)");
    assertThatThrownBy(() -> run(connection, "MOVE ALL broken")).isInstanceOf(SQLException.class);
    assertThatThrownBy(() -> run(connection, "FETCH broken")).isInstanceOf(SQLException.class);
  }
}
