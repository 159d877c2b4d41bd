package dev.tarn.engine.convert;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.statement.RowSource.Cell;
import dev.tarn.engine.statement.RowSource.CellKind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.arrow.vector.IntVector;
import org.jspecify.annotations.Nullable;

/**
 * A {@code VALUES} list in the types of a table's columns.
 *
 * @param rows each with one of {@link Values} for each column
 * @param roundings as {@link Conversion#roundings} gives them
 */
public record ValueRows(List<List<@Nullable Object>> rows, List<String> roundings) {
  private static final Column ROW_NUMBER = Column.required(0, "row number", DataType.INT);

  /**
   * Reads the plain literals directly, and evaluates the other cells in one query.
   *
   * @param with a {@code WITH} clause that the cells may refer to, or nothing
   */
  public static ValueRows evaluate(
      QueryRunner runner, String with, List<List<Cell>> cells, List<Column> columns) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    BitSet openRows = new BitSet();
    BitSet openColumns = new BitSet();
    for (List<Cell> row : cells) {
      BitSet unread = new BitSet();
      rows.add(readLiterals(row, columns, unread));
      openRows.set(rows.size() - 1, !unread.isEmpty());
      openColumns.or(unread);
    }
    if (openRows.isEmpty() && with.isEmpty()) {
      return new ValueRows(rows, List.of());
    }
    if (openRows.isEmpty()) {
      // No cell needs the WITH clause, but a fault in it must not pass unseen.
      openRows.set(0);
    }
    List<Column> targets = pick(columns, openColumns);
    targets.add(ROW_NUMBER);
    List<List<Cell>> open = new ArrayList<>();
    for (int row : openRows.stream().toArray()) {
      List<Cell> numbered = pick(cells.get(row), openColumns);
      numbered.add(new Cell(CellKind.NUMBER, Integer.toString(row)));
      open.add(numbered);
    }
    Conversion conversion = new Conversion(ValuesQuery.of(with, open, targets), targets);
    int[] positions = openColumns.stream().toArray();
    Batches.read(
        runner,
        conversion.sql(),
        conversion.columns(),
        batch -> {
          conversion.check(batch);
          IntVector numbers = (IntVector) batch.get(positions.length);
          for (int row = 0; row < numbers.getValueCount(); row++) {
            for (int i = 0; i < positions.length; i++) {
              rows.get(numbers.get(row))
                  .set(positions[i], Vectors.get(targets.get(i).type(), batch.get(i), row));
            }
          }
        });
    return new ValueRows(rows, conversion.roundings());
  }

  /** Whether {@link #literals} can read the row for some columns. */
  public static boolean mayBeLiterals(List<Cell> row) {
    return row.stream().allMatch(Literals::mayRead);
  }

  /** A row's values, if all are plain literals, which depend on no table and no setting. */
  public static Optional<List<@Nullable Object>> literals(List<Cell> row, List<Column> columns) {
    BitSet unread = new BitSet();
    List<@Nullable Object> values = readLiterals(row, columns, unread);
    return unread.isEmpty() ? Optional.of(values) : Optional.empty();
  }

  /** Leaves the cells that need a query null, and adds their columns to {@code unread}. */
  private static List<@Nullable Object> readLiterals(
      List<Cell> row, List<Column> columns, BitSet unread) {
    List<@Nullable Object> values = new ArrayList<>(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      Cell cell = row.get(i);
      Optional<Object> literal = Literals.read(cell, columns.get(i).type());
      values.add(
          cell.kind() == CellKind.DEFAULT ? columns.get(i).defaultValue() : literal.orElse(null));
      if (literal.isEmpty() && cell.kind() != CellKind.DEFAULT && cell.kind() != CellKind.NULL) {
        unread.set(i);
      }
    }
    return values;
  }

  private static <T> List<T> pick(List<T> items, BitSet positions) {
    return positions.stream().mapToObj(items::get).collect(Collectors.toCollection(ArrayList::new));
  }
}
