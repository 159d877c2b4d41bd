package dev.tarn.lake.rows;

import dev.tarn.core.type.DataType;
import java.util.Arrays;

/** Cells that are each a run of one shared sequence, of bytes or of items. */
public abstract sealed class SlicedCells extends Cells permits ByteCells, ListCells {
  int[] offsets = new int[1];

  SlicedCells(DataType type) {
    super(type);
  }

  public final int start(int row) {
    return offsets[row];
  }

  public final int end(int row) {
    return offsets[row + 1];
  }

  public final int length(int row) {
    return end(row) - start(row);
  }

  @Override
  final void grow(int capacity) {
    offsets = Arrays.copyOf(offsets, capacity + 1);
  }

  @Override
  final void setEmpty() {
    offsets[size + 1] = offsets[size];
  }
}
