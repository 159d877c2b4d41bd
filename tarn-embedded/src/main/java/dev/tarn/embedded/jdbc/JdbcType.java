package dev.tarn.embedded.jdbc;

import dev.tarn.core.type.DataType;
import dev.tarn.duckdb.ResultColumn;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.OffsetDateTime;
import java.util.UUID;

/**
 * One of DuckDB's types as JDBC describes it.
 *
 * @param code one of {@link Types}
 * @param name as Tarn's DDL spells it, without digits
 * @param javaClass what {@code getObject} gives
 */
record JdbcType(int code, String name, int precision, int scale, Class<?> javaClass) {
  private static final int UNBOUNDED = Integer.MAX_VALUE;

  static JdbcType of(String duckType) {
    ResultColumn column = new ResultColumn("", duckType);
    return column
        .storableType()
        .filter(type -> !duckType.contains("NULL") && !duckType.endsWith("]"))
        .map(JdbcType::of)
        .orElseGet(
            () ->
                duckType.endsWith("]")
                    ? new JdbcType(
                        Types.ARRAY,
                        column.dataType().map(DataType::toString).orElse(duckType),
                        0,
                        0,
                        Array.class)
                    : new JdbcType(Types.OTHER, duckType, 0, 0, Object.class));
  }

  static JdbcType of(DataType type) {
    String name = type.kind().name();
    return switch (type.kind()) {
      case BOOLEAN -> new JdbcType(Types.BOOLEAN, name, 1, 0, Boolean.class);
      case TINYINT -> new JdbcType(Types.TINYINT, name, 3, 0, Integer.class);
      case SMALLINT -> new JdbcType(Types.SMALLINT, name, 5, 0, Integer.class);
      case INT -> new JdbcType(Types.INTEGER, name, 10, 0, Integer.class);
      case BIGINT -> new JdbcType(Types.BIGINT, name, 19, 0, Long.class);
      case FLOAT -> new JdbcType(Types.REAL, name, 9, 0, Float.class);
      case DOUBLE -> new JdbcType(Types.DOUBLE, name, 17, 0, Double.class);
      case DECIMAL ->
          new JdbcType(Types.DECIMAL, name, type.precision(), type.scale(), BigDecimal.class);
      case STRING, JSON -> new JdbcType(Types.VARCHAR, name, UNBOUNDED, 0, String.class);
      case BINARY -> new JdbcType(Types.VARBINARY, name, UNBOUNDED, 0, byte[].class);
      case DATE -> new JdbcType(Types.DATE, name, 10, 0, Date.class);
      case TIME -> new JdbcType(Types.TIME, name, 15, 6, Time.class);
      case TIMESTAMP -> new JdbcType(Types.TIMESTAMP, name, 26, 6, Timestamp.class);
      case TIMESTAMPTZ ->
          new JdbcType(Types.TIMESTAMP_WITH_TIMEZONE, name, 32, 6, OffsetDateTime.class);
      case UUID -> new JdbcType(Types.OTHER, name, 36, 0, UUID.class);
      case LIST -> new JdbcType(Types.ARRAY, type.toString(), 0, 0, Array.class);
    };
  }

  boolean isNumber() {
    return Number.class.isAssignableFrom(javaClass);
  }
}
