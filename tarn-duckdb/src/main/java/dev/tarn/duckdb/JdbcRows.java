package dev.tarn.duckdb;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.sql.Array;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.duckdb.DuckDBStruct;
import org.jspecify.annotations.Nullable;

/** Rows from DuckDB's driver, with none of its classes in them. */
final class JdbcRows implements Rows {
  // DuckDB's infinities are the largest day and microsecond counts.
  private static final long INFINITE_DAYS = Integer.MAX_VALUE;
  private static final long INFINITE_SECONDS = Long.MAX_VALUE / 1_000_000;

  private static final Set<String> LOCAL_TIMESTAMPS =
      Set.of("TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS");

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
    } catch (SQLException e) {
      throw connection.failure(e);
    }
  }

  @Override
  public @Nullable Object value(int column) {
    try {
      String type = columns.get(column).type();
      return plain(
          LOCAL_TIMESTAMPS.contains(type)
              ? result.getObject(column + 1, LocalDateTime.class)
              : result.getObject(column + 1));
    } catch (java.time.DateTimeException beyondJava) {
      return text(column);
    } catch (SQLException e) {
      throw connection.failure(e);
    }
  }

  private String text(int column) {
    if (columns.get(column).type().equals("TIME")) {
      return "24:00:00";
    }
    throw new TarnException(
        ErrorCode.VALUE_OUT_OF_RANGE,
        "Column %s holds a time that cannot be shown: cast it to STRING",
        columns.get(column).name());
  }

  private static @Nullable Object plain(@Nullable Object value) throws SQLException {
    if (value == null || value instanceof Number || value instanceof String) {
      return value;
    }
    if (value instanceof Timestamp timestamp) {
      return plain(timestamp.toLocalDateTime());
    }
    if (value instanceof LocalDate date) {
      return finite(date, date.toEpochDay(), INFINITE_DAYS);
    }
    if (value instanceof LocalDateTime time) {
      return finite(time, time.toEpochSecond(ZoneOffset.UTC), INFINITE_SECONDS);
    }
    if (value instanceof OffsetDateTime time) {
      return finite(time, time.toEpochSecond(), INFINITE_SECONDS);
    }
    if (value instanceof Blob blob) {
      return blob.length() == 0 ? new byte[0] : blob.getBytes(1, (int) blob.length());
    }
    if (value instanceof Array array) {
      List<@Nullable Object> items = new ArrayList<>();
      for (Object item : (Object[]) array.getArray()) {
        items.add(plain(item));
      }
      return items;
    }
    if (value instanceof DuckDBStruct struct) {
      return plain(struct.getMap());
    }
    if (value instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        entries.put(plain(entry.getKey()), plain(entry.getValue()));
      }
      return entries;
    }
    return value instanceof org.duckdb.JsonNode ? value.toString() : value;
  }

  private static Object finite(Object value, long count, long infinite) {
    if (Math.abs(count) < infinite) {
      return value;
    }
    return count > 0 ? "infinity" : "-infinity";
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
