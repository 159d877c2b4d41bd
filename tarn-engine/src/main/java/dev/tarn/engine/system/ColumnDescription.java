package dev.tarn.engine.system;

import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.duckdb.ResultColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column as {@code DESCRIBE} and {@code sys.columns} show it.
 *
 * @param type in Tarn's spelling where it has one, and otherwise in DuckDB's
 */
record ColumnDescription(
    String name, String type, boolean nullable, boolean inKey, @Nullable String defaultValue) {

  static List<ColumnDescription> of(TableSchema schema) {
    List<Column> key = schema.keyColumns();
    return schema.columns().stream()
        .map(
            column ->
                new ColumnDescription(
                    column.name(),
                    column.type().toString(),
                    column.nullable(),
                    key.contains(column),
                    column.defaultValue() == null
                        ? null
                        : Values.literal(column.type(), column.defaultValue())))
        .toList();
  }

  static ColumnDescription of(ResultColumn column) {
    String type = column.dataType().map(DataType::toString).orElse(column.type());
    return new ColumnDescription(column.name(), type, true, false, null);
  }
}
