package dev.tarn.lake.definition;

import dev.tarn.core.table.Column;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableOptions;
import dev.tarn.core.table.TableSchema;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A definition, and all that follows from it for the files.
 *
 * @param stored the columns of a data file: the user's, then the system columns
 * @param hiddenLevels by the id of the hidden column, those of earlier layouts too
 * @param rangeIds for each range partition of the definition, an id that is never reused
 */
public record TableShape(
    TableDefinition definition,
    TableOptions options,
    Schema schema,
    List<Column> stored,
    Map<Integer, HiddenLevel> hiddenLevels,
    List<Integer> rangeIds) {

  public List<Column> systemColumns() {
    return stored.subList(definition.schema().columns().size(), stored.size());
  }

  public List<Column> key() {
    return definition.schema().keyColumns();
  }

  public boolean hasKey() {
    return definition.schema().hasPrimaryKey();
  }

  public Column column(int id) {
    return stored.stream().filter(column -> column.id() == id).findFirst().orElseThrow();
  }

  /** A user's column or a system column. */
  public Column column(String name) {
    return new TableSchema(stored, List.of()).column(name);
  }

  public List<NestedField> storedFields() {
    return fields(stored);
  }

  /** Some of the columns in Iceberg's terms. */
  public List<NestedField> fields(List<Column> columns) {
    return columns.stream().map(column -> schema.findField(column.id())).toList();
  }

  /** The columns of the range level, if there is one. */
  public List<Column> rangeColumns() {
    RangeLevel range = definition.partitioning().range();
    return range == null ? List.of() : range.columns().stream().map(this::column).toList();
  }

  public List<RangePartition> rangePartitions() {
    RangeLevel range = definition.partitioning().range();
    return range == null ? List.of(RangePartition.UNBOUNDED) : range.partitions();
  }

  /** Whether some rows may have no range, or rows lie in several. */
  public boolean hasRangeBounds() {
    return !rangePartitions().equals(List.of(RangePartition.UNBOUNDED));
  }
}
