package dev.tarn.core.change;

import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.Vectors;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;

/**
 * Changes to one table, in order and in columns.
 *
 * <p>A field is a value, a null, or absent. An absent field keeps its stored value, or takes the
 * column's default in a new row; its cell in the vector is null.
 */
public final class ChangeBatch implements AutoCloseable {
  private final TableSchema schema;
  private final List<FieldVector> vectors;
  private final Operation[] operations;
  private final Map<Integer, BitSet> absent;

  /**
   * Takes over the vectors, which are closed with the batch.
   *
   * @param vectors one for each column of the schema, in the form that {@link Vectors} gives
   * @param operations one for each row
   * @param absent by a column's position, the rows that lack it
   */
  public ChangeBatch(
      TableSchema schema,
      List<FieldVector> vectors,
      Operation[] operations,
      Map<Integer, BitSet> absent) {
    if (vectors.size() != schema.columns().size()
        || vectors.stream().anyMatch(vector -> vector.getValueCount() != operations.length)) {
      throw new IllegalArgumentException("A batch needs a cell for each column of each row");
    }
    this.schema = schema;
    this.vectors = List.copyOf(vectors);
    this.operations = operations;
    this.absent = Map.copyOf(absent);
  }

  /** Whole rows that all do the same. */
  public static ChangeBatch of(TableSchema schema, List<FieldVector> vectors, Operation operation) {
    Operation[] operations = new Operation[vectors.get(0).getValueCount()];
    Arrays.fill(operations, operation);
    return new ChangeBatch(schema, vectors, operations, Map.of());
  }

  public TableSchema schema() {
    return schema;
  }

  public int rowCount() {
    return operations.length;
  }

  public FieldVector vector(int column) {
    return vectors.get(column);
  }

  public List<FieldVector> vectors() {
    return vectors;
  }

  public Operation operation(int row) {
    return operations[row];
  }

  /** The rows that lack a column. The caller must not change the set. */
  public BitSet absentRows(int column) {
    BitSet rows = absent.get(column);
    return rows == null ? new BitSet() : rows;
  }

  @Override
  public void close() {
    vectors.forEach(FieldVector::close);
  }
}
