package dev.tarn.duckdb;

import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A column of a query's result.
 *
 * @param type as DuckDB spells it; a query can yield types that no table can store
 */
public record ResultColumn(String name, String type) {
  public static ResultColumn of(String name, DataType type) {
    return new ResultColumn(name, DuckTypes.name(type));
  }

  static List<ResultColumn> of(ResultSetMetaData metadata) throws SQLException {
    List<ResultColumn> columns = new ArrayList<>();
    for (int i = 1; i <= metadata.getColumnCount(); i++) {
      columns.add(new ResultColumn(metadata.getColumnLabel(i), metadata.getColumnTypeName(i)));
    }
    return List.copyOf(columns);
  }

  /** The column type that is the same as this one, if there is any. */
  public Optional<DataType> dataType() {
    return TypeNames.find(type);
  }

  /** The narrowest column type that keeps this one's values, if there is any. */
  public Optional<DataType> storableType() {
    return DuckTypes.storable(type);
  }
}
