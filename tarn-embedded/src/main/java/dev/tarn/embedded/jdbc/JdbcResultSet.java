package dev.tarn.embedded.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.Result;
import dev.tarn.engine.context.Outcome;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Date;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link ResultSet}. It reads a little ahead, so a short result holds nothing in the engine. */
final class JdbcResultSet implements Facade.Part {
  private static final int READ_AHEAD = 256;

  private final JdbcConnection connection;
  private final @Nullable JdbcStatement statement;
  private final Rows rows;
  private final JdbcColumns columns;
  private final Conversions conversions;
  private final ResultSet facade;
  private final Deque<@Nullable Object[]> ahead = new ArrayDeque<>();
  private long left;
  private @Nullable Object @Nullable [] row;
  private int rowNumber;
  private boolean wasNull;
  private @Nullable TarnException failure;
  private volatile boolean closed;

  /** {@code maxRows} is zero for all. */
  JdbcResultSet(
      JdbcConnection connection, @Nullable JdbcStatement statement, Rows rows, long maxRows) {
    this.connection = connection;
    this.statement = statement;
    this.rows = rows;
    this.columns = new JdbcColumns(rows.columns());
    this.conversions = new Conversions(connection.session().timeZone());
    this.left = maxRows > 0 ? maxRows : Long.MAX_VALUE;
    this.facade = Facade.of(ResultSet.class, this, connection);
    fill();
  }

  /**
   * Rows of metadata.
   *
   * @param names of the columns, with spaces between. A number's ends in {@code #}, a truth's in
   *     {@code ?}.
   * @param rows each with the first cells; the others are NULL
   */
  static ResultSet listing(
      JdbcConnection connection, String names, Stream<List<@Nullable Object>> rows) {
    List<ResultColumn> columns =
        Stream.of(names.split("\\s+"))
            .filter(name -> !name.isEmpty())
            .map(
                name ->
                    new ResultColumn(
                        name.replaceAll("[#?]", ""),
                        name.endsWith("#")
                            ? "INTEGER"
                            : name.endsWith("?") ? "BOOLEAN" : "VARCHAR"))
            .toList();
    List<List<@Nullable Object>> padded =
        rows.map(row -> Outcome.row(Arrays.copyOf(row.toArray(), columns.size()))).toList();
    return new JdbcResultSet(
            connection, null, requireNonNull(Outcome.of(columns, padded).rows()), 0)
        .facade;
  }

  ResultSet facade() {
    return facade;
  }

  public boolean next() {
    if (failure != null) {
      throw failure;
    }
    row = ahead.poll();
    rowNumber += row == null ? 0 : 1;
    if (ahead.isEmpty()) {
      fill();
    }
    return row != null;
  }

  private void fill() {
    try {
      var unused = statement == null ? readAhead() : statement.cancellably(this::readAhead);
    } catch (TarnException e) {
      // Kept, so that a caller who goes on cannot take the rows so far for all.
      failure = e;
      rows.close();
      throw e;
    }
  }

  private boolean readAhead() {
    while (left > 0 && ahead.size() < READ_AHEAD && rows.next()) {
      @Nullable Object[] cells = new Object[columns.getColumnCount()];
      for (int i = 0; i < cells.length; i++) {
        cells[i] = rows.value(i);
      }
      ahead.add(cells);
      left--;
    }
    if (ahead.size() < READ_AHEAD) {
      left = 0;
      rows.close();
    } else if (rows instanceof Result result) {
      result.pause();
    }
    return left > 0;
  }

  private @Nullable Object cell(int number) {
    if (row == null) {
      throw new TarnException(
          ErrorCode.INVALID_QUERY, "The result is on no row: call next(), and see what it returns");
    }
    Object value = row[columns.index(number)];
    wasNull = value == null;
    return value;
  }

  private <T> @Nullable T get(int number, Class<T> type, @Nullable Calendar calendar) {
    Object value = cell(number);
    if (type == Array.class && value instanceof List<?> items) {
      return type.cast(
          JdbcArray.of(columns.column(number).type().replaceFirst("\\[\\d*]$", ""), items));
    }
    return value == null ? null : conversions.as(type, value, calendar);
  }

  public <T> @Nullable T getObject(int number, Class<T> type) {
    return get(number, type, null);
  }

  /** An infinite date, which Java's classes do not have, is text. */
  public @Nullable Object getObject(int number) {
    return cell(number) instanceof String text
        ? text
        : getObject(number, columns.type(number).javaClass());
  }

  public boolean wasNull() {
    return wasNull;
  }

  public @Nullable String getString(int number) {
    return getObject(number, String.class);
  }

  public @Nullable String getNString(int number) {
    return getString(number);
  }

  public boolean getBoolean(int number) {
    return Objects.requireNonNullElse(getObject(number, Boolean.class), false);
  }

  public byte getByte(int number) {
    return Objects.requireNonNullElse(getObject(number, Byte.class), (byte) 0);
  }

  public short getShort(int number) {
    return Objects.requireNonNullElse(getObject(number, Short.class), (short) 0);
  }

  public int getInt(int number) {
    return Objects.requireNonNullElse(getObject(number, Integer.class), 0);
  }

  public long getLong(int number) {
    return Objects.requireNonNullElse(getObject(number, Long.class), 0L);
  }

  public float getFloat(int number) {
    return Objects.requireNonNullElse(getObject(number, Float.class), 0f);
  }

  public double getDouble(int number) {
    return Objects.requireNonNullElse(getObject(number, Double.class), 0d);
  }

  public @Nullable BigDecimal getBigDecimal(int number) {
    return getObject(number, BigDecimal.class);
  }

  public byte @Nullable [] getBytes(int number) {
    return getObject(number, byte[].class);
  }

  public @Nullable Array getArray(int number) {
    return getObject(number, Array.class);
  }

  public @Nullable Date getDate(int number) {
    return getObject(number, Date.class);
  }

  public @Nullable Date getDate(int number, @Nullable Calendar calendar) {
    return get(number, Date.class, calendar);
  }

  public @Nullable Time getTime(int number) {
    return getObject(number, Time.class);
  }

  public @Nullable Time getTime(int number, @Nullable Calendar calendar) {
    return get(number, Time.class, calendar);
  }

  public @Nullable Timestamp getTimestamp(int number) {
    return getObject(number, Timestamp.class);
  }

  public @Nullable Timestamp getTimestamp(int number, @Nullable Calendar calendar) {
    return get(number, Timestamp.class, calendar);
  }

  public int findColumn(String label) {
    return columns.find(label);
  }

  public ResultSetMetaData getMetaData() {
    return Facade.of(ResultSetMetaData.class, columns, connection);
  }

  public @Nullable Statement getStatement() {
    return statement == null ? null : statement.facade();
  }

  public int getRow() {
    return row == null ? 0 : rowNumber;
  }

  public boolean isBeforeFirst() {
    return rowNumber == 0 && !ahead.isEmpty();
  }

  public boolean isFirst() {
    return getRow() == 1;
  }

  public boolean isLast() {
    return row != null && ahead.isEmpty();
  }

  public boolean isAfterLast() {
    return rowNumber > 0 && row == null;
  }

  public int getType() {
    return ResultSet.TYPE_FORWARD_ONLY;
  }

  public int getConcurrency() {
    return ResultSet.CONCUR_READ_ONLY;
  }

  public int getFetchSize() {
    return READ_AHEAD;
  }

  public void setFetchSize(int size) {}

  public @Nullable SQLWarning getWarnings() {
    return null;
  }

  public void clearWarnings() {}

  @Override
  public boolean isClosed() {
    return closed || connection.isClosed();
  }

  public void close() {
    closed = true;
    rows.close();
  }
}
