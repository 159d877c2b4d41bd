package dev.tarn.embedded.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.parse.StatementSplitter;
import dev.tarn.engine.parse.Template;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Date;
import java.sql.ParameterMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@link PreparedStatement}. A batch of single-row inserts is one statement, and one commit. */
final class JdbcPreparedStatement extends JdbcStatement {
  private final Template template;
  private final @Nullable String[] values;
  private final List<List<String>> batch = new ArrayList<>();
  private @Nullable List<@Nullable String> types;

  JdbcPreparedStatement(JdbcConnection connection, String sql) {
    super(connection);
    List<SourceText> statements = StatementSplitter.split(sql);
    this.template = Template.of(statements.size() == 1 ? statements.get(0).text() : sql);
    this.values = new String[template.parameterCount()];
  }

  public boolean execute() {
    return run(List.of(SourceText.of(template.bind(bound()))));
  }

  public ResultSet executeQuery() {
    return rows(execute());
  }

  public long executeLargeUpdate() {
    return count(execute());
  }

  public int executeUpdate() {
    return narrowed(executeLargeUpdate());
  }

  public void addBatch() {
    batch.add(bound());
  }

  @Override
  public void clearBatch() {
    batch.clear();
  }

  @Override
  public long[] executeLargeBatch() throws SQLException {
    if (batch.isEmpty() || !template.insertsOneRow()) {
      return runEach(batch.stream().map(template::bind).toList());
    }
    long[] counts = new long[batch.size()];
    Arrays.fill(counts, 1);
    var unused = runEach(List.of(template.bindRows(batch)));
    return counts;
  }

  /** Null for a statement without rows. */
  public @Nullable ResultSetMetaData getMetaData() {
    List<@Nullable String> types = parameterTypes();
    List<String> given = new ArrayList<>();
    for (int i = 0; i < values.length; i++) {
      String typed = types.get(i) == null ? "NULL" : "CAST(NULL AS " + types.get(i) + ")";
      given.add(Objects.requireNonNullElse(values[i], typed));
    }
    List<ResultColumn> columns = connection.session().describe(template.bind(given));
    return columns.isEmpty()
        ? null
        : Facade.of(ResultSetMetaData.class, new JdbcColumns(columns), connection);
  }

  public ParameterMetaData getParameterMetaData() {
    List<ResultColumn> parameters =
        parameterTypes().stream()
            .map(type -> new ResultColumn("", type == null ? "VARCHAR" : type))
            .toList();
    return Facade.of(ParameterMetaData.class, new JdbcColumns(parameters), connection);
  }

  public void clearParameters() {
    Arrays.fill(values, null);
  }

  public void setObject(int number, @Nullable Object value) {
    if (number < 1 || number > values.length) {
      throw new TarnException(
          ErrorCode.INVALID_QUERY,
          "There is no parameter %d: the statement has %d",
          number,
          values.length);
    }
    boolean instant = value instanceof Timestamp && isInstant(number);
    values[number - 1] =
        Arguments.sql(instant ? ((Timestamp) requireNonNull(value)).toInstant() : value);
  }

  public void setObject(int number, @Nullable Object value, int type) {
    setObject(number, value);
  }

  public void setObject(int number, @Nullable Object value, int type, int scale) {
    setObject(number, value);
  }

  public void setNull(int number, int type) {
    setObject(number, null);
  }

  public void setNull(int number, int type, String typeName) {
    setObject(number, null);
  }

  public void setBoolean(int number, boolean value) {
    setObject(number, value);
  }

  public void setByte(int number, byte value) {
    setObject(number, value);
  }

  public void setShort(int number, short value) {
    setObject(number, value);
  }

  public void setInt(int number, int value) {
    setObject(number, value);
  }

  public void setLong(int number, long value) {
    setObject(number, value);
  }

  public void setFloat(int number, float value) {
    setObject(number, value);
  }

  public void setDouble(int number, double value) {
    setObject(number, value);
  }

  public void setBigDecimal(int number, @Nullable BigDecimal value) {
    setObject(number, value);
  }

  public void setString(int number, @Nullable String value) {
    setObject(number, value);
  }

  public void setNString(int number, @Nullable String value) {
    setObject(number, value);
  }

  public void setBytes(int number, byte @Nullable [] value) {
    setObject(number, value);
  }

  public void setArray(int number, @Nullable Array value) {
    setObject(number, value);
  }

  public void setDate(int number, @Nullable Date value) {
    setObject(number, value);
  }

  public void setTime(int number, @Nullable Time value) {
    setObject(number, value);
  }

  public void setTimestamp(int number, @Nullable Timestamp value) {
    setTimestamp(number, value, null);
  }

  public void setDate(int number, @Nullable Date value, @Nullable Calendar calendar) {
    setObject(
        number,
        value == null || calendar == null
            ? value
            : Arguments.inZone(value, calendar).toLocalDate());
  }

  public void setTime(int number, @Nullable Time value, @Nullable Calendar calendar) {
    setObject(
        number,
        value == null || calendar == null
            ? value
            : Arguments.inZone(value, calendar).toLocalTime());
  }

  public void setTimestamp(int number, @Nullable Timestamp value, @Nullable Calendar calendar) {
    boolean asGiven = value == null || calendar == null || isInstant(number);
    setObject(
        number,
        asGiven ? value : Arguments.inZone(requireNonNull(value), requireNonNull(calendar)));
  }

  /** A {@code Timestamp} is both an instant and a local time, and its place says which is meant. */
  private boolean isInstant(int number) {
    return number >= 1
        && number <= values.length
        && "TIMESTAMP WITH TIME ZONE".equals(parameterTypes().get(number - 1));
  }

  private List<@Nullable String> parameterTypes() {
    if (types == null) {
      types =
          connection.session().parameterTypes(template, Arrays.asList(new String[values.length]));
    }
    return types;
  }

  private List<String> bound() {
    List<String> bound = new ArrayList<>(values.length);
    for (String value : values) {
      if (value == null) {
        throw new TarnException(
            ErrorCode.INVALID_QUERY, "Parameter %d has no value: set it", bound.size() + 1);
      }
      bound.add(value);
    }
    return bound;
  }
}
