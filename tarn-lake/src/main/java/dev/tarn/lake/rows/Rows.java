package dev.tarn.lake.rows;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Column;
import dev.tarn.core.table.Widening;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Rows in columns on the heap. */
public record Rows(List<Column> columns, List<Cells> cells) {
  public static Rows create(List<Column> columns) {
    return new Rows(columns, columns.stream().map(column -> Cells.create(column.type())).toList());
  }

  public int size() {
    return cells.isEmpty() ? 0 : cells.get(0).size();
  }

  public long bytes() {
    return cells.stream().mapToLong(Cells::bytes).sum();
  }

  /** Every row's position. */
  public int[] all() {
    return IntStream.range(0, size()).toArray();
  }

  /** The position of the column with this id, or -1. */
  public int indexOf(int columnId) {
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).id() == columnId) {
        return i;
      }
    }
    return -1;
  }

  public Cells of(Column column) {
    return cells.get(indexOf(column.id()));
  }

  /** Some of the columns, without a copy. */
  public Rows project(List<Column> wanted) {
    return new Rows(wanted, wanted.stream().map(this::of).toList());
  }

  public void addAll(List<FieldVector> vectors) {
    for (int i = 0; i < cells.size(); i++) {
      cells.get(i).addAll(vectors.get(i));
    }
  }

  /** Adds rows that have the same columns. */
  public void addAll(Rows source, int[] rows) {
    for (int i = 0; i < cells.size(); i++) {
      Cells target = cells.get(i);
      Cells from = source.cells.get(i);
      for (int row : rows) {
        target.add(from, row);
      }
    }
  }

  /** The rows so far. Another thread may read them while these grow. */
  public Rows view() {
    return new Rows(columns, cells.stream().map(Cells::view).toList());
  }

  /** These rows under a later schema: columns are matched by id, widened, or given defaults. */
  public Rows as(List<Column> wanted) {
    return new Rows(wanted, wanted.stream().map(this::convert).toList());
  }

  private Cells convert(Column column) {
    int index = indexOf(column.id());
    if (index >= 0 && cells.get(index).type().equals(column.type())) {
      return cells.get(index);
    }
    Cells converted = Cells.create(column.type());
    for (int row = 0; row < size(); row++) {
      Object value = index < 0 ? column.defaultValue() : cells.get(index).get(row);
      converted.add(value == null ? null : Widening.widen(value, column.type()));
    }
    return converted;
  }

  /** Fills the vectors of a root that has {@link Column#arrowSchema} with some of the rows. */
  public void copyTo(VectorSchemaRoot root, int[] rows) {
    for (int i = 0; i < cells.size(); i++) {
      cells.get(i).copyTo(root.getVector(i), rows);
    }
    root.setRowCount(rows.length);
  }

  /** A new vector for each column, which the caller closes. */
  public List<FieldVector> toVectors() {
    List<FieldVector> vectors =
        columns.stream().map(column -> Vectors.create(column.name(), column.type())).toList();
    copyTo(new VectorSchemaRoot(vectors), all());
    return vectors;
  }

  /** A row as users read it, such as {@code id = 7, site = 'a'}. */
  public String describe(int row) {
    return columns.stream()
        .map(column -> column.name() + " = " + Values.literal(column.type(), of(column).get(row)))
        .collect(joining(", "));
  }
}
