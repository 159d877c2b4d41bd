package dev.tarn.core.table;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.util.List;
import java.util.Optional;

/**
 * A table's columns and its key. Without a key it is a log table.
 *
 * <p>Users' keys are NOT NULL. The groups of an analytical view are not, so a store accepts key
 * columns that are nullable and of any type. Keys are equal as in GROUP BY: NULL equals NULL, NaN
 * equals NaN, and -0.0 equals 0.0.
 */
public record TableSchema(List<Column> columns, List<String> primaryKey) {
  public TableSchema {
    columns = List.copyOf(columns);
    primaryKey = List.copyOf(primaryKey);
  }

  public boolean hasPrimaryKey() {
    return !primaryKey.isEmpty();
  }

  /** The position of a column, or -1. */
  public int indexOf(String name) {
    for (int i = 0; i < columns.size(); i++) {
      if (Names.same(columns.get(i).name(), name)) {
        return i;
      }
    }
    return -1;
  }

  public Optional<Column> find(String name) {
    int index = indexOf(name);
    return index < 0 ? Optional.empty() : Optional.of(columns.get(index));
  }

  public Column column(String name) {
    return find(name)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.COLUMN_NOT_FOUND,
                    "There is no column %s: the columns are %s",
                    name,
                    columns.stream().map(Column::name).collect(joining(", "))));
  }

  public List<Column> keyColumns() {
    return primaryKey.stream().map(this::column).toList();
  }
}
