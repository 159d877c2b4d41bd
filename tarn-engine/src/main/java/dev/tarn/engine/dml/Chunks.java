package dev.tarn.engine.dml;

import dev.tarn.core.table.Column;
import dev.tarn.duckdb.DuckTypes;
import dev.tarn.engine.statement.RowSource.Cell;
import dev.tarn.engine.statement.RowSource.CellKind;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Gathers streamed rows of constants into lists of a size that is quick to convert. */
final class Chunks implements Iterator<List<List<Cell>>> {
  private static final int MOST_ROWS = 8192;
  private static final int MOST_CHARACTERS = 4 << 20;

  private final Iterator<List<String>> rows;
  private final List<Column> targets;
  private final List<String> casts;

  Chunks(Iterator<List<String>> rows, List<Column> targets) {
    this.rows = rows;
    this.targets = targets;
    this.casts =
        targets.stream().map(column -> "' AS " + DuckTypes.name(column.type()) + ")").toList();
  }

  @Override
  public boolean hasNext() {
    return rows.hasNext();
  }

  @Override
  public List<List<Cell>> next() {
    List<List<Cell>> chunk = new ArrayList<>();
    long characters = 0;
    do {
      List<String> row = rows.next();
      Inserts.requireWidth("A row", row.size(), targets);
      List<Cell> cells = new ArrayList<>(row.size());
      for (int i = 0; i < row.size(); i++) {
        String constant = withoutCast(row.get(i), casts.get(i));
        cells.add(new Cell(kind(constant), constant));
        characters += constant.length();
      }
      chunk.add(cells);
    } while (chunk.size() < MOST_ROWS && characters < MOST_CHARACTERS && rows.hasNext());
    return chunk;
  }

  /** Text is converted a column at a time, which is quicker, and a failure names the column. */
  private static String withoutCast(String constant, String ending) {
    return constant.startsWith("CAST('") && constant.endsWith(ending)
        ? constant.substring("CAST(".length(), constant.length() - ending.length() + 1)
        : constant;
  }

  private static CellKind kind(String constant) {
    if (constant.equals("NULL")) {
      return CellKind.NULL;
    }
    if (constant.chars().allMatch(c -> c == '-' || c == '.' || (c >= '0' && c <= '9'))) {
      return CellKind.NUMBER;
    }
    return constant.startsWith("'") ? CellKind.STRING : CellKind.EXPRESSION;
  }
}
