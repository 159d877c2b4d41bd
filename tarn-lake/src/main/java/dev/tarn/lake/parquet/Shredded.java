package dev.tarn.lake.parquet;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.lake.io.ByteSink;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.ListCells;
import java.util.Arrays;

/** Some rows of a column, as Parquet stores them: the values that are not null, and levels. */
final class Shredded {
  private final ParquetColumn column;
  private final Cells leaves;
  private int[] values;
  private int[] definitions = new int[0];
  private int[] repetitions = new int[0];
  private int valueCount;
  private int levelCount;

  Shredded(ParquetColumn column, Cells cells, int[] rows) {
    this.column = column;
    Cells inner = cells;
    while (inner instanceof ListCells lists) {
      inner = lists.items();
    }
    this.leaves = inner;
    if (column.maxRepetition() == 0 && !anyNull(cells, rows)) {
      this.values = rows;
      this.valueCount = rows.length;
      this.levelCount = rows.length;
      return;
    }
    this.values = new int[0];
    grow(rows.length);
    for (int row : rows) {
      add(cells, row, 0, 0, 0);
    }
    this.values = Arrays.copyOf(values, valueCount);
  }

  private static boolean anyNull(Cells cells, int[] rows) {
    for (int i = 0; cells.hasNulls() && i < rows.length; i++) {
      if (cells.isNull(rows[i])) {
        return true;
      }
    }
    return false;
  }

  /** The column that holds the innermost values. */
  Cells leaves() {
    return leaves;
  }

  /** The positions in {@link #leaves} of the values to write. */
  int[] values() {
    return values;
  }

  int levelCount() {
    return levelCount;
  }

  void writeLevels(ByteSink page) {
    writeLevels(page, repetitions, column.maxRepetition());
    writeLevels(page, definitions, column.maxDefinition());
  }

  private void writeLevels(ByteSink page, int[] levels, int max) {
    if (max == 0) {
      return;
    }
    int start = page.size();
    page.writeInt(0);
    if (column.maxRepetition() == 0 && valueCount == levelCount) {
      Encodings.writeRun(page, max, levelCount);
    } else {
      Encodings.writePacked(page, levels, levelCount, Encodings.bitWidth(max));
    }
    page.setInt(start, page.size() - start - Integer.BYTES);
  }

  private void add(Cells cells, int row, int depth, int definition, int repetition) {
    if (cells.isNull(row)) {
      if (!column.isOptional(depth)) {
        throw new TarnException(
            ErrorCode.NULL_NOT_ALLOWED, "Column %s cannot hold NULL", column.field().name());
      }
      addLevels(definition, repetition);
      return;
    }
    int present = column.isOptional(depth) ? definition + 1 : definition;
    if (!(cells instanceof ListCells lists)) {
      addLevels(present, repetition);
      values[valueCount++] = row;
    } else if (lists.start(row) == lists.end(row)) {
      addLevels(present, repetition);
    } else {
      for (int item = lists.start(row); item < lists.end(row); item++) {
        int level = item == lists.start(row) ? repetition : depth + 1;
        add(lists.items(), item, depth + 1, present + 1, level);
      }
    }
  }

  private void addLevels(int definition, int repetition) {
    if (levelCount == definitions.length) {
      grow(levelCount * 2);
    }
    definitions[levelCount] = definition;
    repetitions[levelCount++] = repetition;
  }

  private void grow(int capacity) {
    values = Arrays.copyOf(values, capacity);
    definitions = Arrays.copyOf(definitions, capacity);
    repetitions = Arrays.copyOf(repetitions, capacity);
  }
}
