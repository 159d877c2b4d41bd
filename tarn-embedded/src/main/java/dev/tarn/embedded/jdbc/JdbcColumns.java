package dev.tarn.embedded.jdbc;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.duckdb.ResultColumn;
import java.sql.ParameterMetaData;
import java.sql.ResultSetMetaData;
import java.sql.Types;
import java.util.List;
import java.util.Optional;

/** A {@link ResultSetMetaData}, or a {@link ParameterMetaData}. */
final class JdbcColumns implements Facade.Part {
  private final List<ResultColumn> columns;
  private final List<JdbcType> types;

  JdbcColumns(List<ResultColumn> columns) {
    this.columns = columns;
    this.types = columns.stream().map(column -> JdbcType.of(column.type())).toList();
  }

  JdbcType type(int number) {
    return types.get(index(number));
  }

  ResultColumn column(int number) {
    return columns.get(index(number));
  }

  int index(int number) {
    if (number < 1 || number > columns.size()) {
      throw new TarnException(
          ErrorCode.COLUMN_NOT_FOUND,
          "There is no column %d: they count from 1 to %d",
          number,
          columns.size());
    }
    return number - 1;
  }

  int find(String label) {
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).name().equalsIgnoreCase(label)) {
        return i + 1;
      }
    }
    throw new TarnException(ErrorCode.COLUMN_NOT_FOUND, "The result has no column %s", label);
  }

  public int getColumnCount() {
    return columns.size();
  }

  public int getParameterCount() {
    return columns.size();
  }

  public String getColumnName(int number) {
    return column(number).name();
  }

  public String getColumnLabel(int number) {
    return column(number).name();
  }

  public int getColumnType(int number) {
    return type(number).code();
  }

  public int getParameterType(int number) {
    return type(number).code();
  }

  public String getColumnTypeName(int number) {
    return type(number).name();
  }

  public String getParameterTypeName(int number) {
    return type(number).name();
  }

  public String getColumnClassName(int number) {
    return type(number).javaClass().getName();
  }

  public String getParameterClassName(int number) {
    return getColumnClassName(number);
  }

  public int getPrecision(int number) {
    return type(number).precision();
  }

  public int getColumnDisplaySize(int number) {
    return type(number).precision() + (type(number).isNumber() ? 2 : 0);
  }

  public int getScale(int number) {
    return type(number).scale();
  }

  public boolean isSigned(int number) {
    return type(number).isNumber();
  }

  public boolean isCaseSensitive(int number) {
    return type(number).code() == Types.VARCHAR;
  }

  @Override
  public Optional<Object> otherwise(java.lang.reflect.Method method) {
    return Optional.of(
        switch (method.getName()) {
          case "isNullable" -> ResultSetMetaData.columnNullableUnknown;
          case "getParameterMode" -> ParameterMetaData.parameterModeIn;
          case "getTableName", "getSchemaName", "getCatalogName" -> "";
          case "isSearchable", "isReadOnly" -> true;
          default -> false;
        });
  }
}
