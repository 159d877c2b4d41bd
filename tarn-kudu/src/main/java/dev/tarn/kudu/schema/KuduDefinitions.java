package dev.tarn.kudu.schema;

import dev.tarn.core.table.Alterations;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.Ranges;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import java.util.List;
import java.util.function.Function;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.LocatedTablet;
import org.apache.kudu.client.PartitionSchema;

/** A Kudu table's definition in Tarn's terms. */
public final class KuduDefinitions {
  private KuduDefinitions() {}

  /**
   * The definition as Kudu has it now. What Kudu cannot say comes from an earlier one: properties,
   * the types that Kudu lacks, and how ranges were spelled.
   */
  public static TableDefinition read(
      KuduTable table, List<LocatedTablet> tablets, TableDefinition earlier) {
    Schema kudu = table.getSchema();
    List<Column> columns =
        kudu.getColumns().stream()
            .map(column -> column(column, idOf(kudu, column.getName()), earlier.schema()))
            .toList();
    Function<List<Integer>, List<Column>> byIds =
        ids -> ids.stream().map(id -> columns.get(kudu.getColumnIndex(id))).toList();
    PartitionSchema partitions = table.getPartitionSchema();
    List<HashLevel> hashLevels =
        partitions.getHashBucketSchemas().stream()
            .map(
                level ->
                    new HashLevel(names(byIds.apply(level.getColumnIds())), level.getNumBuckets()))
            .toList();
    List<Column> ranged = byIds.apply(partitions.getRangeSchema().getColumnIds());
    return new TableDefinition(
        new TableSchema(columns, names(columns.subList(0, kudu.getPrimaryKeyColumnCount()))),
        new Partitioning(
            hashLevels,
            ranged.isEmpty() ? null : rangeLevel(table, tablets, ranged, earlier),
            List.of()),
        Storage.KUDU,
        earlier.properties());
  }

  /** Kudu never reuses a column's id either, but counts from 0. */
  private static int idOf(Schema kudu, String column) {
    return kudu.getColumnId(column) + 1;
  }

  private static Column column(ColumnSchema column, int id, TableSchema earlier) {
    DataType type =
        earlier.columns().stream()
            .filter(
                known ->
                    known.id() == Alterations.NEW_COLUMN
                        ? Names.same(known.name(), column.getName())
                        : known.id() == id)
            .map(Column::type)
            .filter(known -> KuduTypes.holds(column, known))
            .findAny()
            .orElseGet(() -> KuduTypes.of(column));
    Object fallback = column.getDefaultValue();
    return new Column(
        id,
        column.getName(),
        type,
        column.isNullable(),
        fallback == null ? null : KuduTypes.fromKudu(type, fallback));
  }

  private static RangeLevel rangeLevel(
      KuduTable table, List<LocatedTablet> tablets, List<Column> columns, TableDefinition earlier) {
    RangeLevel before = earlier.partitioning().range();
    boolean comparable =
        before != null
            && before.columns().stream()
                .map(name -> earlier.schema().column(name).type())
                .toList()
                .equals(columns.stream().map(Column::type).toList());
    List<RangePartition> spelled = before != null && comparable ? before.partitions() : List.of();
    Ranges known = new Ranges(columns, spelled);
    return new RangeLevel(
        names(columns),
        Partitions.byRange(tablets).stream()
            .map(tablet -> Partitions.decode(table, columns, tablet.getPartition()))
            .distinct()
            .map(range -> known.indexOf(range) < 0 ? range : spelled.get(known.indexOf(range)))
            .toList());
  }

  private static List<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }
}
