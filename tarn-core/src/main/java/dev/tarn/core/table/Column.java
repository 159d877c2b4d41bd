package dev.tarn.core.table;

import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table.
 *
 * @param id stays the same through renames and is never reused; data files know columns by it
 * @param defaultValue taken by a new row that lacks the column, and by rows stored before the
 *     column was added; in the form that {@link Values} describes
 */
public record Column(
    int id, String name, DataType type, boolean nullable, @Nullable Object defaultValue) {

  public static Column optional(int id, String name, DataType type) {
    return new Column(id, name, type, true, null);
  }

  public static Column required(int id, String name, DataType type) {
    return new Column(id, name, type, false, null);
  }

  public static Schema arrowSchema(List<Column> columns) {
    return new Schema(columns.stream().map(c -> Vectors.field(c.name(), c.type())).toList());
  }
}
