package dev.tarn.engine.convert;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.statement.RowSource.Cell;
import dev.tarn.engine.statement.RowSource.CellKind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Evaluates the constants in DDL, which must fit their columns exactly. */
public final class Constants {
  private Constants() {}

  /** Rows of {@link Values} for rows of expressions, each with one for each column. */
  public static List<List<@Nullable Object>> evaluate(
      QueryRunner runner, List<List<String>> expressions, List<Column> columns) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    if (expressions.isEmpty()) {
      return rows;
    }
    List<List<Cell>> cells =
        expressions.stream()
            .map(row -> row.stream().map(sql -> new Cell(CellKind.EXPRESSION, sql)).toList())
            .toList();
    Conversion conversion = new Conversion(ValuesQuery.of(cells, columns), columns);
    Batches.read(
        runner,
        conversion.sql(),
        conversion.columns(),
        batch -> {
          conversion.check(batch);
          for (int row = 0; row < batch.get(0).getValueCount(); row++) {
            List<@Nullable Object> values = new ArrayList<>();
            for (int i = 0; i < columns.size(); i++) {
              values.add(Vectors.get(columns.get(i).type(), batch.get(i), row));
            }
            rows.add(values);
          }
        });
    if (!conversion.roundings().isEmpty()) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "A default or a bound must fit its column exactly, but %s",
          conversion.roundings().get(0));
    }
    return rows;
  }
}
