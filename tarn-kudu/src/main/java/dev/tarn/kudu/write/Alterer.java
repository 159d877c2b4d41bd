package dev.tarn.kudu.write;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.Alterations;
import dev.tarn.core.table.Bucketing;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.kudu.catalog.Shelf.Slot;
import dev.tarn.kudu.catalog.TableEntry;
import dev.tarn.kudu.read.KuduSnapshot;
import dev.tarn.kudu.schema.KuduDefinitions;
import dev.tarn.kudu.schema.KuduTypes;
import dev.tarn.kudu.schema.Partitions;
import dev.tarn.kudu.schema.Partitions.KuduRange;
import dev.tarn.kudu.schema.TableProperties;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.client.AlterTableOptions;
import org.apache.kudu.client.KuduTable;

/** Changes a table's definition in Kudu, and then in the catalog. */
final class Alterer {
  private static final Set<String> FIXED =
      Set.of(
          KuduProperties.TABLE_NAME,
          TableProperties.REPLICAS,
          TableEntry.EXCLUSIVE,
          Bucketing.NUM,
          Bucketing.KEY);

  private Alterer() {}

  /** Sets the properties that only the catalog keeps. It needs no cluster, which may have moved. */
  static void setProperties(Slot slot, Map<String, String> changes) {
    slot.update(
        entry -> {
          Map<String, String> next = new HashMap<>(entry.definition().properties());
          next.putAll(changes);
          TableDefinition before = entry.definition();
          TableEntry changed =
              entry.with(
                  new TableDefinition(before.schema(), before.partitioning(), Storage.KUDU, next));
          return TableProperties.isOn(changes, KuduProperties.EXTERNAL)
              ? changed.detached()
              : changed;
        });
  }

  static void checkProperties(TableEntry entry, Map<String, String> changes) {
    TableProperties.check(changes);
    changes.forEach(
        (key, value) -> {
          boolean attaches = Names.same(key, KuduProperties.EXTERNAL) && !Names.same(value, "true");
          if (FIXED.contains(key) || attaches) {
            throw new TarnException(
                ErrorCode.NOT_SUPPORTED,
                "'%s' of the Kudu table %s is fixed when it is created or attached: copy the rows to"
                    + " a new table, or attach it again",
                key,
                entry.name());
          }
        });
    Alterations.apply(entry.name(), entry.definition(), new Alteration.SetProperties(changes));
  }

  /** Returns whether anything changed. */
  static boolean alter(Slot slot, KuduSnapshot target, Alteration alteration) {
    TableEntry entry = target.entry();
    TableDefinition intended = Alterations.apply(entry.name(), entry.definition(), alteration);
    if (intended.equals(entry.definition())) {
      return false;
    }
    send(target, request(target, alteration));
    KuduTable altered = target.connection().open(entry.kuduName());
    TableDefinition found =
        KuduDefinitions.read(altered, target.connection().tablets(altered), intended);
    slot.update(latest -> latest.with(found));
    return true;
  }

  static void send(KuduSnapshot target, AlterTableOptions change) {
    target
        .connection()
        .call(
            "alter " + target.entry().name(),
            client -> {
              client.alterTable(target.table().getName(), change);
              // New tablets elect their leaders after the alteration counts as done.
              return client.isCreateTableDone(target.table().getName());
            });
  }

  private static AlterTableOptions request(KuduSnapshot target, Alteration alteration) {
    TableDefinition definition = target.entry().definition();
    Schema kudu = target.table().getSchema();
    AlterTableOptions change = new AlterTableOptions();
    if (!alteration.addedColumns().isEmpty()) {
      alteration.addedColumns().forEach(add -> change.addColumn(column(target.entry(), add)));
      return change;
    }
    if (alteration instanceof Alteration.DropColumn drop) {
      return change.dropColumn(definition.schema().column(drop.name()).name());
    }
    if (alteration instanceof Alteration.RenameColumn rename) {
      return change.renameColumn(
          definition.schema().column(rename.name()).name(), rename.newName());
    }
    if (alteration instanceof Alteration.SetProperties set) {
      return change.alterExtraConfigs(TableProperties.forKudu(set.properties()));
    }
    if (alteration instanceof Alteration.AddRange add) {
      KuduRange range = Partitions.range(kudu, definition, add.range());
      return change.addRangePartition(
          range.lower(), range.upper(), range.lowerKind(), range.upperKind());
    }
    if (alteration instanceof Alteration.DropRange drop) {
      KuduRange range = Partitions.range(kudu, definition, drop.range());
      return change.dropRangePartition(
          range.lower(), range.upper(), range.lowerKind(), range.upperKind());
    }
    throw new TarnException(
        ErrorCode.NOT_SUPPORTED,
        "Kudu cannot change the type of %s.%s: add a column of the new type, and UPDATE it from"
            + " the old one",
        target.entry().name(),
        ((Alteration.WidenColumn) alteration).name());
  }

  private static ColumnSchema column(TableEntry table, Alteration.AddColumn add) {
    if (!add.nullable() && add.defaultValue() == null) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "Cannot add %s to %s as NOT NULL without a default: give it one",
          add.name(),
          table.name());
    }
    return KuduTypes.column(
            new Column(
                Alterations.NEW_COLUMN, add.name(), add.type(), add.nullable(), add.defaultValue()))
        .build();
  }
}
