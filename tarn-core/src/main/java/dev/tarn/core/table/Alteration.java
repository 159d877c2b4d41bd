package dev.tarn.core.table;

import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.type.DataType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A change to a table's definition. */
public sealed interface Alteration {
  record AddColumn(String name, DataType type, boolean nullable, @Nullable Object defaultValue)
      implements Alteration {}

  /** Adds all of the columns, or none. */
  record AddColumns(List<AddColumn> columns) implements Alteration {}

  record DropColumn(String name) implements Alteration {}

  record RenameColumn(String name, String newName) implements Alteration {}

  /** Changes a column to a type that holds all of its values. */
  record WidenColumn(String name, DataType type) implements Alteration {}

  record SetProperties(Map<String, String> properties) implements Alteration {}

  record AddRange(RangePartition range, boolean ifNotExists) implements Alteration {}

  /** Drops a range together with its rows. */
  record DropRange(RangePartition range, boolean ifExists) implements Alteration {}

  /** The columns that this adds. */
  default List<AddColumn> addedColumns() {
    if (this instanceof AddColumn one) {
      return List.of(one);
    }
    return this instanceof AddColumns several ? several.columns() : List.of();
  }
}
