package dev.tarn.lake.rows;

import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import dev.tarn.lake.io.ByteSink;
import java.util.Arrays;
import java.util.UUID;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/**
 * A column of values on the heap, which only grows.
 *
 * <p>Every type takes one of three shapes, so keys, buckets and files need three loops and not one
 * for each type. Unlike a vector, a {@link #view} can be shared with readers and never closed.
 */
public abstract sealed class Cells permits LongCells, SlicedCells {
  /** The most digits of a decimal that is held as a long. */
  private static final int LONG_DIGITS = 18;

  final DataType type;
  boolean[] nulls = new boolean[0];
  boolean hasNulls;
  int size;

  Cells(DataType type) {
    this.type = type;
  }

  public static Cells create(DataType type) {
    return switch (type.kind()) {
      case LIST -> new ListCells(type, create(type.itemType()));
      case STRING, JSON, BINARY, UUID -> new ByteCells(type);
      case DECIMAL -> type.precision() > LONG_DIGITS ? new ByteCells(type) : new LongCells(type);
      default -> new LongCells(type);
    };
  }

  public final DataType type() {
    return type;
  }

  public final int size() {
    return size;
  }

  public final boolean hasNulls() {
    return hasNulls;
  }

  public final boolean isNull(int row) {
    return hasNulls && nulls[row];
  }

  /** A cell in the form that {@link Values} describes. */
  public final @Nullable Object get(int row) {
    return isNull(row) ? null : value(row);
  }

  public final void add(@Nullable Object value) {
    reserve(1);
    if (value == null) {
      setEmpty();
      markNull(size);
    } else {
      setValue(value);
    }
    size++;
  }

  /** Adds a cell of a column of the same type, which may be this one. */
  public final void add(Cells source, int row) {
    if (source.isNull(row)) {
      add(null);
    } else {
      reserve(1);
      setFrom(source, row);
      size++;
    }
  }

  /** Adds the cells of a vector in the form that {@link Vectors} gives for this type. */
  public final void addAll(FieldVector vector) {
    int count = vector.getValueCount();
    if (count == 0) {
      return;
    }
    reserve(count);
    setFrom(vector, count);
    if (vector.getNullCount() > 0) {
      byte[] present = new byte[(count + 7) / Byte.SIZE];
      vector.getValidityBuffer().getBytes(0, present);
      for (int row = 0; row < count; row++) {
        nulls[size + row] = (present[row >>> 3] >>> (row & 7) & 1) == 0;
      }
      hasNulls = true;
    }
    size += count;
  }

  /** Copies some cells to the start of an empty vector. */
  public final void copyTo(FieldVector vector, int[] rows) {
    vector.setInitialCapacity(rows.length);
    vector.allocateNew();
    for (int i = 0; i < rows.length; i++) {
      if (!isNull(rows[i])) {
        copyTo(vector, i, rows[i]);
      }
    }
    vector.setValueCount(rows.length);
  }

  /** The cells so far. Another thread may read them while this column grows. */
  public final Cells view() {
    Cells view = share();
    view.nulls = nulls;
    view.hasNulls = hasNulls;
    view.size = size;
    return view;
  }

  /** Orders two cells that are not null, as {@link Values#compare} does. */
  public abstract int compare(int left, int right);

  /** The rows that hold the least and the greatest of some values. */
  public record Extremes(int least, int greatest) {}

  /** Searches at least one row, none of them null. */
  public Extremes extremes(int[] rows) {
    int least = rows[0];
    int greatest = rows[0];
    for (int row : rows) {
      if (compare(row, least) < 0) {
        least = row;
      } else if (compare(row, greatest) > 0) {
        greatest = row;
      }
    }
    return new Extremes(least, greatest);
  }

  /** Writes bytes that are equal just for cells that are equal as keys, and that show their end. */
  public final void writeKey(int row, ByteSink key) {
    key.write(isNull(row) ? 0 : 1);
    if (!isNull(row)) {
      writeKeyValue(row, key);
    }
  }

  /** About how much memory the cells take. */
  public abstract long bytes();

  abstract Object value(int row);

  /** Copies a cell that is not null. Subclasses spare the common types their boxing. */
  void copyTo(FieldVector vector, int index, int row) {
    Vectors.set(type, vector, index, value(row));
  }

  abstract void writeKeyValue(int row, ByteSink key);

  abstract void grow(int capacity);

  // The setters write at index size, where there is room.
  abstract void setEmpty();

  abstract void setValue(Object value);

  abstract void setFrom(Cells source, int row);

  abstract void setFrom(FieldVector vector, int count);

  abstract Cells share();

  /** Removes every cell and keeps their room. No {@link #view} may be in use. */
  public void clear() {
    Arrays.fill(nulls, 0, size, false);
    hasNulls = false;
    size = 0;
  }

  /** Makes room for more cells. */
  public final void reserve(int more) {
    if (size + more > nulls.length) {
      int capacity = Math.max(size + more, size * 2);
      nulls = Arrays.copyOf(nulls, capacity);
      grow(capacity);
    }
  }

  private void markNull(int row) {
    nulls[row] = true;
    hasNulls = true;
  }
}
