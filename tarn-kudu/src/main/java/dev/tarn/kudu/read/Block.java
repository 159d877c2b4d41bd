package dev.tarn.kudu.read;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.Vectors;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a scan, in columns.
 *
 * @param deleted in a diff scan, the rows that are gone
 */
public record Block(String tablet, int rowCount, List<FieldVector> vectors, BitSet deleted)
    implements AutoCloseable {

  /** One row's values, given the columns that were read. */
  List<@Nullable Object> row(List<Column> columns, int row) {
    List<@Nullable Object> values = new ArrayList<>(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      values.add(Vectors.get(columns.get(i).type(), vectors.get(i), row));
    }
    return values;
  }

  @Override
  public void close() {
    vectors.forEach(FieldVector::close);
  }
}
