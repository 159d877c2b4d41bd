package dev.tarn.core.change;

import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** Builds a small batch from boxed {@link Values}. Bulk paths fill vectors themselves. */
public final class ChangeBatchBuilder {
  /** Stands for a field that a row lacks. */
  public static final Object ABSENT = new Object();

  private final TableSchema schema;
  private final List<FieldVector> vectors;
  private final List<Operation> operations = new ArrayList<>();
  private final Map<Integer, BitSet> absent = new HashMap<>();

  public ChangeBatchBuilder(TableSchema schema) {
    this.schema = schema;
    this.vectors = schema.columns().stream().map(c -> Vectors.create(c.name(), c.type())).toList();
  }

  /** Adds a row. Columns past the last given value are absent. */
  public ChangeBatchBuilder add(Operation operation, @Nullable Object... values) {
    int row = operations.size();
    for (int column = 0; column < vectors.size(); column++) {
      Object value = column < values.length ? values[column] : ABSENT;
      if (ABSENT.equals(value)) {
        absent.computeIfAbsent(column, unused -> new BitSet()).set(row);
        value = null;
      }
      Vectors.set(schema.columns().get(column).type(), vectors.get(column), row, value);
    }
    operations.add(operation);
    return this;
  }

  public ChangeBatch build() {
    vectors.forEach(vector -> vector.setValueCount(operations.size()));
    return new ChangeBatch(schema, vectors, operations.toArray(Operation[]::new), absent);
  }
}
