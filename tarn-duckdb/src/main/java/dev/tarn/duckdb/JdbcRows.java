package dev.tarn.duckdb;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows from DuckDB's driver, with none of its classes in them. */
final class JdbcRows implements Rows {
  private final ResultSet result;
  private final java.sql.Statement statement;
  private final DuckConnection connection;
  private final List<ResultColumn> columns;

  JdbcRows(ResultSet result, DuckConnection connection) throws SQLException {
    this.result = result;
    this.statement = result.getStatement();
    this.connection = connection;
    this.columns = ResultColumn.of(result.getMetaData());
  }

  @Override
  public List<ResultColumn> columns() {
    return columns;
  }

  @Override
  public boolean next() {
    try {
      boolean more = result.next();
      connection.checkNotCancelled();
      return more;
    } catch (DateTimeException beyondJava) {
      throw unreadableTime();
    } catch (SQLException e) {
      throw connection.failure(e);
    }
  }

  @Override
  public @Nullable Object value(int column) {
    try {
      return DriverVectors.value(result, column);
    } catch (DateTimeException beyondJava) {
      throw unreadableTime();
    } catch (SQLException e) {
      throw connection.failure(e);
    }
  }

  private static TarnException unreadableTime() {
    return new TarnException(
        ErrorCode.VALUE_OUT_OF_RANGE,
        "The result holds the time 24:00:00 with a zone, or inside a list or a struct: cast it to"
            + " STRING");
  }

  @Override
  public void close() {
    try {
      statement.close();
    } catch (SQLException e) {
      throw DuckErrors.translate(e);
    }
  }
}
