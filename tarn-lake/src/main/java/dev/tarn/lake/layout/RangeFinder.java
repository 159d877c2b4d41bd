package dev.tarn.lake.layout;

import dev.tarn.core.table.Column;
import dev.tarn.core.table.Ranges;
import dev.tarn.lake.definition.TableShape;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Finds the range partitions of rows. */
public final class RangeFinder {
  private final TableShape shape;
  private final List<Column> columns;
  private final Ranges ranges;

  public RangeFinder(TableShape shape) {
    this.shape = shape;
    this.columns = shape.rangeColumns();
    this.ranges = new Ranges(columns, shape.rangePartitions());
  }

  public List<Column> columns() {
    return columns;
  }

  /** From a row's position to the id of its range, or to null if it has none. */
  public IntFunction<@Nullable Object> over(Rows rows) {
    List<Cells> cells = rows.project(columns).cells();
    return row -> {
      List<Object> values = new ArrayList<>(cells.size());
      for (Cells column : cells) {
        Object value = column.get(row);
        if (value == null) {
          return null;
        }
        values.add(value);
      }
      int index = ranges.find(values);
      return index < 0 ? null : shape.rangeIds().get(index);
    };
  }

  boolean knows(@Nullable Object id) {
    return indexOf(id) >= 0;
  }

  private int indexOf(@Nullable Object id) {
    return id == null ? -1 : shape.rangeIds().indexOf((Integer) id);
  }

  String describe(@Nullable Object id) {
    int index = indexOf(id);
    return index < 0 ? "no range" : ranges.describe(shape.rangePartitions().get(index));
  }
}
