package dev.tarn.engine.convert;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.duckdb.DuckTypes;
import dev.tarn.engine.statement.RowSource.Cell;
import dev.tarn.engine.statement.RowSource.CellKind;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * Turns a {@code VALUES} list into a query. Left alone, DuckDB would give each column the type that
 * its cells share, and a large integer beside {@code 1e0} would lose digits. Here each cell goes to
 * its column's type by itself, or as text where {@link Conversion} has something to check.
 */
final class ValuesQuery {
  private ValuesQuery() {}

  /** Each row must have a cell for each of the columns. */
  static SourceQuery of(String with, List<List<Cell>> rows, List<Column> columns) {
    List<DataType> carriers =
        IntStream.range(0, columns.size())
            .mapToObj(i -> allText(rows, i) ? DataType.STRING : carrier(columns.get(i).type()))
            .toList();
    StringJoiner sql = new StringJoiner(", ", with + "VALUES ", "");
    for (List<Cell> row : rows) {
      sql.add(
          IntStream.range(0, columns.size())
              .mapToObj(i -> cell(row.get(i), columns.get(i), carriers.get(i)))
              .collect(joining(", ", "(", ")")));
    }
    return new SourceQuery(sql.toString(), carriers.stream().map(DuckTypes::name).toList());
  }

  private static boolean allText(List<List<Cell>> rows, int column) {
    return rows.stream()
        .map(row -> row.get(column).kind())
        .allMatch(kind -> kind == CellKind.STRING || kind == CellKind.NULL);
  }

  private static DataType carrier(DataType type) {
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL, DATE -> DataType.STRING;
      case LIST -> DataType.listOf(carrier(type.itemType()));
      case BOOLEAN, STRING, BINARY, TIME, TIMESTAMP, TIMESTAMPTZ, UUID, JSON -> type;
    };
  }

  private static String cell(Cell cell, Column column, DataType carrier) {
    boolean asText = carrier.equals(DataType.STRING);
    if (asText && cell.kind() == CellKind.STRING) {
      return cell.sql();
    }
    if (asText && cell.kind() == CellKind.NUMBER && !column.type().equals(DataType.STRING)) {
      return Values.quote(cell.sql());
    }
    return DuckTypes.cast(
        cell.kind() == CellKind.DEFAULT
            ? DuckTypes.constant(column.type(), column.defaultValue())
            : cell.sql(),
        carrier);
  }
}
