package dev.tarn.embedded.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Array;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TimeZone;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TarnDriverTest {
  @TempDir static Path folder;
  private static Connection connection;

  @BeforeAll
  static void connect() throws SQLException {
    connection = DriverManager.getConnection("jdbc:tarn:" + folder);
  }

  @AfterAll
  static void close() throws SQLException {
    connection.close();
  }

  @Test
  void everyTypeGoesInAndComesBackInAnyDefaultZone() throws SQLException {
    List<Object> values =
        List.of(
            true,
            Long.MIN_VALUE,
            1.1f,
            new BigDecimal("-1.500"),
            "it's ? $1",
            LocalDate.of(1582, 10, 10),
            LocalTime.of(1, 2, 3, 4000),
            LocalDateTime.of(2026, 3, 8, 2, 30),
            OffsetDateTime.parse("2026-11-01T05:30Z"),
            new UUID(-1, 1));
    TimeZone before = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
    run(
        "CREATE TABLE kinds (a BOOL, b BIGINT, c FLOAT, d DECIMAL(9,3), e STRING, f DATE, g TIME, h TIMESTAMP,"
            + " i TIMESTAMPTZ, j UUID, bytes BINARY, list INT[], nothing INT)");
    try (PreparedStatement insert =
            connection.prepareStatement("INSERT INTO kinds VALUES (?" + ", ?".repeat(12) + ");");
        PreparedStatement select = connection.prepareStatement("FROM kinds WHERE i = ?")) {
      for (int i = 0; i < values.size(); i++) {
        insert.setObject(i + 1, values.get(i));
      }
      insert.setBytes(11, new byte[] {0, -1});
      insert.setArray(12, connection.createArrayOf("INT", new Integer[] {1, null}));
      insert.setNull(13, Types.INTEGER);
      assertThat(insert.executeUpdate()).isEqualTo(1);

      Timestamp instant = Timestamp.from(Instant.parse("2026-11-01T05:30:00Z"));
      select.setTimestamp(1, instant);
      assertThat(select.getMetaData().getColumnTypeName(4)).isEqualTo("DECIMAL");
      ResultSet row = select.executeQuery();
      assertThat(row.next()).isTrue();
      for (int i = 0; i < values.size(); i++) {
        assertThat((Object) row.getObject(i + 1, values.get(i).getClass()))
            .isEqualTo(values.get(i));
      }
      assertThat(row.getTimestamp("i")).isEqualTo(instant);
      assertThat(
              row.getTimestamp("h", Calendar.getInstance(TimeZone.getTimeZone("UTC"))).toInstant())
          .isEqualTo("2026-03-08T02:30:00Z");
      assertThat(row.getBytes("bytes")).containsExactly(0, -1);
      assertThat((Object[]) row.getArray("list").getArray()).containsExactly(1, null);
      assertThat(row.getInt("NOTHING")).isZero();
      assertThat(row.wasNull()).isTrue();
      assertThatThrownBy(() -> row.getInt("b")).isInstanceOf(SQLDataException.class);
    } finally {
      TimeZone.setDefault(before);
    }
  }

  @Test
  @SuppressWarnings("JavaUtilDate")
  void noValueIsNarrowedOnTheWay() throws SQLException {
    try (PreparedStatement select = connection.prepareStatement("SELECT ? * ?, ?, 1e300")) {
      select.setBigDecimal(1, new BigDecimal(100_000));
      select.setBigDecimal(2, new BigDecimal("-1E+5"));
      select.setTime(3, new Time(Time.valueOf("01:02:03").getTime() + 456));
      ResultSet row = select.executeQuery();
      assertThat(row.next()).isTrue();
      assertThat(row.getLong(1)).isEqualTo(-10_000_000_000L);
      assertThat(row.getObject(2, LocalTime.class)).isEqualTo("01:02:03.456");
      assertThatThrownBy(() -> row.getFloat(3)).hasMessageContaining("does not fit in a Float");
    }
  }

  @Test
  void aBatchOfInsertsHappensWhollyOrNotAtAll() throws SQLException {
    run("CREATE TABLE batched (id INT PRIMARY KEY)");
    try (PreparedStatement insert = connection.prepareStatement("INSERT INTO batched VALUES (?)");
        PreparedStatement delete =
            connection.prepareStatement("DELETE FROM batched WHERE id <= ?")) {
      assertThat(batch(insert, 1, 2, 3)).containsExactly(1, 1, 1);
      assertThatThrownBy(() -> batch(insert, 4, 3))
          .isInstanceOfSatisfying(
              BatchUpdateException.class, e -> assertThat(e.getUpdateCounts()).isEmpty())
          .hasMessageContaining("DUPLICATE_KEY");
      assertThat(batch(delete, 2, 0)).containsExactly(2, 0);
    }
    assertThat(run("FROM batched")).containsExactly("3");
  }

  @Test
  void resultsStayOpenBesideOtherStatements() throws SQLException {
    try (Statement endless = connection.createStatement()) {
      ResultSet numbers = endless.executeQuery("FROM range(1000000000000)");
      for (int i = 0; i < 3000; i++) {
        assertThat(numbers.next()).isTrue();
        assertThat(numbers.getInt(1)).isEqualTo(i);
        if (i % 50 == 0) {
          // Left unclosed, as careless code does.
          assertThat(connection.createStatement().executeQuery("SELECT 1").next()).isTrue();
        }
      }
      endless.setQueryTimeout(1);
      assertThatThrownBy(() -> endless.execute("SELECT sum(range) FROM range(1000000000000)"))
          .isInstanceOf(SQLTimeoutException.class);
      assertThatThrownBy(numbers::next).hasMessageContaining("closed");
    }
  }

  @Test
  void aRollbackAfterAWriteFails(@TempDir Path other) throws SQLException {
    try (Connection first = DriverManager.getConnection("jdbc:tarn:" + other);
        Connection second = DriverManager.getConnection("jdbc:tarn:" + other.resolve("."))) {
      first.setAutoCommit(false);
      first.rollback();
      first.createStatement().execute("CREATE TABLE t (a INT); INSERT INTO t VALUES (1)");
      assertThatThrownBy(first::rollback).hasMessageContaining("CANNOT_ROLL_BACK");
      assertThat(second.createStatement().executeUpdate("INSERT INTO t VALUES (2)")).isEqualTo(1);
    }
    try (Connection again = DriverManager.getConnection("jdbc:tarn:" + other)) {
      assertThat(rows(again.createStatement().executeQuery("SELECT sum(a) AS n FROM t"), "n"))
          .containsExactly("3");
    }
  }

  @Test
  void metadataDescribesTheWarehouse() throws SQLException {
    run(
        "CREATE SCHEMA shop; CREATE TABLE shop.line_items (n INT, id BIGINT, price DECIMAL(9,2) DEFAULT 1,"
            + " PRIMARY KEY (n, id)); CREATE VIEW shop.lineXitems AS SELECT 1");
    DatabaseMetaData metadata = connection.getMetaData();
    assertThat(
            rows(metadata.getTables(null, "SHOP", "line_items", null), "TABLE_NAME", "TABLE_TYPE"))
        .containsExactly("line_items|TABLE", "linexitems|VIEW");
    assertThat(
            rows(
                metadata.getColumns("tarn", "shop", "line\\_%", "%"),
                "COLUMN_NAME",
                "DATA_TYPE",
                "IS_NULLABLE",
                "COLUMN_DEF"))
        .containsExactly("n|4|NO|null", "id|-5|NO|null", "price|3|YES|1.00");
    assertThat(rows(metadata.getPrimaryKeys(null, "shop", "line_items"), "COLUMN_NAME", "KEY_SEQ"))
        .containsExactly("id|2", "n|1");
    assertThat(rows(metadata.getImportedKeys(null, "shop", "line_items"))).isEmpty();
    assertThat(rows(metadata.getTypeInfo(), "TYPE_NAME")).contains("STRING", "TIMESTAMPTZ");
    assertThat(metadata.supportsBatchUpdates()).isTrue();
    assertThat(metadata.supportsTransactions()).isFalse();
    assertThat(metadata.getMaxLogicalLobSize()).isZero();
  }

  /** The compiler cannot see that a facade's methods are those of its interface. */
  @Test
  void everyPublicMethodIsOneOfJdbcs() {
    Map<Class<?>, List<Class<?>>> shown =
        Map.of(
            JdbcConnection.class, List.of(Connection.class),
            JdbcStatement.class, List.of(Statement.class),
            JdbcPreparedStatement.class, List.of(PreparedStatement.class),
            JdbcResultSet.class, List.of(ResultSet.class),
            JdbcColumns.class, List.of(ResultSetMetaData.class, ParameterMetaData.class),
            JdbcMetadata.class, List.of(DatabaseMetaData.class),
            JdbcArray.class, List.of(Array.class, Object.class));
    shown.forEach(
        (part, faces) ->
            assertThat(Stream.of(part.getDeclaredMethods()))
                .filteredOn(
                    method ->
                        Modifier.isPublic(method.getModifiers())
                            && !method.getName().equals("otherwise"))
                .map(TarnDriverTest::signature)
                .isSubsetOf(
                    faces.stream()
                        .flatMap(face -> Stream.of(face.getMethods()))
                        .map(TarnDriverTest::signature)
                        .toList()));
  }

  private static String signature(Method method) {
    return method.getReturnType()
        + " "
        + method.getName()
        + Arrays.toString(method.getParameterTypes());
  }

  private static int[] batch(PreparedStatement statement, int... values) throws SQLException {
    for (int value : values) {
      statement.setInt(1, value);
      statement.addBatch();
    }
    return statement.executeBatch();
  }

  private static List<String> run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
      return result == null ? List.of() : rows(result, result.getMetaData().getColumnLabel(1));
    }
  }

  private static List<String> rows(ResultSet result, String... columns) throws SQLException {
    List<String> rows = new ArrayList<>();
    while (result.next()) {
      StringJoiner row = new StringJoiner("|");
      for (String column : columns) {
        row.add(result.getString(column));
      }
      rows.add(row.toString());
    }
    return rows;
  }
}
