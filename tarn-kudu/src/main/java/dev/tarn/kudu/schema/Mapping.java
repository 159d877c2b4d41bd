package dev.tarn.kudu.schema;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Derivation;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.kudu.value.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.ColumnSchema.ColumnSchemaBuilder;
import org.apache.kudu.Schema;
import org.apache.kudu.Type;
import org.jspecify.annotations.Nullable;

/**
 * Where each of a table's columns lies in Kudu. A table's lie as they are declared. A view's keys
 * are its groups, which may be NULL or of any type, so they get companions.
 */
public final class Mapping {
  private static final String NULL_FLAG = "_tarn_null_";
  private static final String ENCODED_KEY = "_tarn_key_";

  private final TableSchema schema;
  private final List<Place> places;
  private final List<Column> keyColumns;
  private final int[] keyPositions;

  /**
   * The positions of one column's Kudu columns; -1 where it has none.
   *
   * @param nullFlag a key column that is 1 where the value is NULL, and holds a placeholder
   * @param encodedKey a key column with the value's bytes, for a type that cannot be a key
   */
  public record Place(
      Column column, boolean inKey, ColumnSchema stored, int index, int nullFlag, int encodedKey) {}

  public Mapping(TableName table, TableDefinition definition, Schema kudu) {
    this.schema = definition.schema();
    this.keyColumns = schema.keyColumns();
    this.keyPositions = schema.primaryKey().stream().mapToInt(schema::indexOf).toArray();
    boolean derived = Derivation.isDerived(definition);
    List<Place> found = new ArrayList<>();
    for (Column column : schema.columns()) {
      String name = column.name();
      if (!kudu.hasColumn(name) || !KuduTypes.holds(kudu.getColumn(name), column.type())) {
        throw new TarnException(
            ErrorCode.COMMIT_CONFLICT,
            "Column %s of %s was dropped or changed in Kudu: %s",
            name,
            table,
            derived ? "drop the view and create it again" : "run the statement again");
      }
      found.add(
          new Place(
              column,
              keyColumns.contains(column),
              kudu.getColumn(name),
              kudu.getColumnIndex(name),
              derived ? indexOf(kudu, NULL_FLAG + name) : -1,
              derived ? indexOf(kudu, ENCODED_KEY + name) : -1));
    }
    this.places = List.copyOf(found);
  }

  /** The Kudu columns for a new table, its keys first. */
  public static Schema schemaFor(TableDefinition definition) {
    List<Column> keys = definition.schema().keyColumns();
    List<ColumnSchema> columns = new ArrayList<>();
    List<ColumnSchema> flags = new ArrayList<>();
    for (Column key : keys) {
      if (!KuduTypes.canBeKey(key.type())) {
        columns.add(new ColumnSchemaBuilder(keyName(key), Type.BINARY).key(true).build());
        continue;
      }
      columns.add(KuduTypes.column(key).key(true).nullable(false).build());
      if (key.nullable()
          && Derivation.isDerived(definition)
          && !Derivation.segmentColumn(definition).equals(Optional.of(key))) {
        flags.add(new ColumnSchemaBuilder(NULL_FLAG + key.name(), Type.INT8).key(true).build());
      }
    }
    columns.addAll(flags);
    definition.schema().columns().stream()
        .filter(column -> !keys.contains(column) || !KuduTypes.canBeKey(column.type()))
        .forEach(column -> columns.add(KuduTypes.column(column).build()));
    return new Schema(columns);
  }

  /** The Kudu key column that partitions by a key. */
  static String keyName(Column key) {
    return KuduTypes.canBeKey(key.type()) ? key.name() : ENCODED_KEY + key.name();
  }

  public TableSchema schema() {
    return schema;
  }

  public List<Column> keyColumns() {
    return keyColumns;
  }

  /** In the order of the table's columns. */
  public List<Place> places() {
    return places;
  }

  public Place place(Column column) {
    return places.get(schema.indexOf(column.name()));
  }

  /** The key of a row whose cells are given by their columns' positions. */
  public Key keyOf(IntFunction<@Nullable Object> cells) {
    @Nullable Object[] values = new Object[keyPositions.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = cells.apply(keyPositions[i]);
    }
    return Key.of(keyColumns, Arrays.asList(values));
  }

  private static int indexOf(Schema kudu, String name) {
    return kudu.hasColumn(name) ? kudu.getColumnIndex(name) : -1;
  }
}
