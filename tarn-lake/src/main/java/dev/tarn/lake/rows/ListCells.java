package dev.tarn.lake.rows;

import dev.tarn.core.type.DataType;
import dev.tarn.lake.io.ByteSink;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;

/** Lists, whose items lie one after another in a column of their own. */
public final class ListCells extends SlicedCells {
  private final Cells items;

  ListCells(DataType type, Cells items) {
    super(type);
    this.items = items;
  }

  /** The items of all lists. One list's run from {@link #start} to {@link #end}. */
  public Cells items() {
    return items;
  }

  @Override
  public int compare(int left, int right) {
    throw new IllegalStateException("Lists have no order");
  }

  @Override
  public long bytes() {
    return size * 5L + items.bytes();
  }

  @Override
  public void clear() {
    super.clear();
    items.clear();
  }

  @Override
  Object value(int row) {
    return IntStream.range(start(row), end(row)).mapToObj(items::get).toList();
  }

  @Override
  void writeKeyValue(int row, ByteSink key) {
    key.writeVarInt(end(row) - start(row));
    for (int item = start(row); item < end(row); item++) {
      items.writeKey(item, key);
    }
  }

  @Override
  void setValue(Object value) {
    ((List<?>) value).forEach(items::add);
    offsets[size + 1] = items.size;
  }

  @Override
  void setFrom(Cells source, int row) {
    ListCells lists = (ListCells) source;
    for (int item = lists.start(row); item < lists.end(row); item++) {
      items.add(lists.items, item);
    }
    offsets[size + 1] = items.size;
  }

  @Override
  void setFrom(FieldVector vector, int count) {
    ListVector lists = (ListVector) vector;
    Cells all = Cells.create(type.itemType());
    all.addAll(lists.getDataVector());
    for (int row = 0; row < count; row++) {
      int end = lists.isNull(row) ? 0 : lists.getElementEndIndex(row);
      for (int item = lists.getElementStartIndex(row); item < end; item++) {
        items.add(all, item);
      }
      offsets[size + row + 1] = items.size;
    }
  }

  @Override
  Cells share() {
    ListCells view = new ListCells(type, items.view());
    view.offsets = offsets;
    return view;
  }
}
