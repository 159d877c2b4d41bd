package dev.tarn.core.table;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Partitioning.Bound;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Partitioning.PartitionField;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.type.DataType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the definition that an {@link Alteration} leaves. */
public final class Alterations {
  /** The id of an added column, until the store gives it one. */
  public static final int NEW_COLUMN = 0;

  private final TableName table;
  private final TableDefinition before;
  private final List<Column> columns;
  private final Map<String, String> properties;
  private List<String> key;
  private Partitioning partitioning;

  private Alterations(TableName table, TableDefinition before) {
    this.table = table;
    this.before = before;
    this.columns = new ArrayList<>(before.schema().columns());
    this.properties = new HashMap<>(before.properties());
    this.key = before.schema().primaryKey();
    this.partitioning = before.partitioning();
  }

  /** Returns the checked result, which equals the given definition if nothing is to change. */
  public static TableDefinition apply(
      TableName table, TableDefinition definition, Alteration alteration) {
    Alterations next = new Alterations(table, definition);
    if (alteration instanceof Alteration.AddColumn || alteration instanceof Alteration.AddColumns) {
      alteration.addedColumns().forEach(next::add);
    } else if (alteration instanceof Alteration.DropColumn drop) {
      next.drop(definition.schema().column(drop.name()));
    } else if (alteration instanceof Alteration.RenameColumn rename) {
      next.rename(definition.schema().column(rename.name()), rename.newName());
    } else if (alteration instanceof Alteration.WidenColumn widen) {
      next.widen(definition.schema().column(widen.name()), widen.type());
    } else if (alteration instanceof Alteration.SetProperties set) {
      next.set(set.properties());
    } else if (alteration instanceof Alteration.AddRange add) {
      next.addRange(add);
    } else {
      next.dropRange((Alteration.DropRange) alteration);
    }
    return DefinitionRules.check(
        table,
        new TableDefinition(
            new TableSchema(next.columns, next.key),
            next.partitioning,
            definition.storage(),
            next.properties));
  }

  private void add(Alteration.AddColumn add) {
    requireFree(add.name());
    columns.add(new Column(NEW_COLUMN, add.name(), add.type(), add.nullable(), add.defaultValue()));
  }

  private void requireFree(String name) {
    if (columns.stream().anyMatch(column -> Names.same(column.name(), name))) {
      throw new TarnException(
          ErrorCode.ALREADY_EXISTS,
          "Column %s already exists in %s: choose another name",
          name,
          table);
    }
  }

  private void drop(Column column) {
    String use = null;
    if (key.contains(column.name())) {
      use = "part of the primary key";
    } else if (partitioning.fields().stream().anyMatch(f -> f.column().equals(column.name()))) {
      use = "a partition column";
    } else if (Bucketing.of(before).columns().contains(column.name())) {
      use = "part of '" + Bucketing.KEY + "'";
    } else if (columns.size() == 1) {
      use = "the only column";
    }
    if (use != null) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "Cannot drop %s.%s, which is %s: copy the other columns to a new table instead",
          table,
          column.name(),
          use);
    }
    columns.remove(column);
  }

  private void rename(Column column, String name) {
    if (!Names.same(column.name(), name)) {
      requireFree(name);
    }
    UnaryOperator<String> renamed = old -> old.equals(column.name()) ? name : old;
    UnaryOperator<List<String>> all = names -> names.stream().map(renamed).toList();
    columns.set(
        columns.indexOf(column),
        new Column(column.id(), name, column.type(), column.nullable(), column.defaultValue()));
    key = all.apply(key);
    RangeLevel range = partitioning.range();
    partitioning =
        new Partitioning(
            partitioning.hashLevels().stream()
                .map(level -> new HashLevel(all.apply(level.columns()), level.partitions()))
                .toList(),
            range == null ? null : new RangeLevel(all.apply(range.columns()), range.partitions()),
            partitioning.fields().stream()
                .map(f -> new PartitionField(f.transform(), renamed.apply(f.column()), f.width()))
                .toList());
    List<String> bucketKey = Bucketing.of(before).columns();
    if (bucketKey.contains(column.name())) {
      properties.replace(Bucketing.KEY, String.join(", ", all.apply(bucketKey)));
    }
  }

  private void widen(Column column, DataType type) {
    if (!Widening.allows(column.type(), type)) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "Cannot change %s.%s from %s to %s: a column can only widen, to a larger whole number,"
              + " from FLOAT to DOUBLE, or to a DECIMAL with more digits and the same scale. Add a"
              + " new column instead",
          table,
          column.name(),
          column.type(),
          type);
    }
    Object fallback = column.defaultValue();
    columns.set(
        columns.indexOf(column),
        new Column(
            column.id(),
            column.name(),
            type,
            column.nullable(),
            fallback == null ? null : Widening.widen(fallback, type)));
    RangeLevel range = partitioning.range();
    if (range != null && range.columns().contains(column.name())) {
      int at = range.columns().indexOf(column.name());
      setRanges(
          range.partitions().stream()
              .map(p -> new RangePartition(widen(p.lower(), at, type), widen(p.upper(), at, type)))
              .toList());
    }
  }

  private static @Nullable Bound widen(@Nullable Bound bound, int at, DataType type) {
    if (bound == null) {
      return null;
    }
    List<Object> values = new ArrayList<>(bound.values());
    values.set(at, Widening.widen(values.get(at), type));
    return new Bound(values, bound.inclusive());
  }

  private void set(Map<String, String> changes) {
    boolean vectors = TableOptions.of(before).formatVersion() == 3;
    String version = changes.getOrDefault(TableOptions.FORMAT_VERSION, vectors ? "3" : "2").strip();
    if (vectors && version.equals("2")) {
      throw new TarnException(
          ErrorCode.INVALID_PROPERTY,
          "'%s' of %s cannot go back from 3 to 2: copy the rows to a new table instead",
          TableOptions.FORMAT_VERSION,
          table);
    }
    if (version.equals("3")) {
      for (String setting :
          List.of(TableOptions.WRITE_GRANULARITY, TableOptions.MAINTENANCE_GRANULARITY)) {
        if (changes.containsKey(setting)) {
          DeleteMode.granularity(setting, changes.get(setting));
          throw DeleteMode.granularityRefused(setting);
        }
        properties.remove(setting);
      }
    }
    properties.putAll(changes);
  }

  private void addRange(Alteration.AddRange add) {
    if (!add.ifNotExists() || ranges().indexOf(add.range()) < 0) {
      setRanges(Stream.concat(rangeLevel().partitions().stream(), Stream.of(add.range())).toList());
    }
  }

  private void dropRange(Alteration.DropRange drop) {
    Ranges ranges = ranges();
    List<RangePartition> partitions = new ArrayList<>(rangeLevel().partitions());
    int index = ranges.indexOf(drop.range());
    if (index >= 0) {
      partitions.remove(index);
      setRanges(partitions);
    } else if (!drop.ifExists()) {
      throw new TarnException(
          ErrorCode.NO_RANGE_PARTITION,
          "%s has no range partition %s: name one of [%s]",
          table,
          ranges.describe(drop.range()),
          partitions.stream().map(ranges::describe).collect(joining("; ")));
    }
  }

  private Ranges ranges() {
    return new Ranges(
        rangeLevel().columns().stream().map(before.schema()::column).toList(),
        rangeLevel().partitions());
  }

  private RangeLevel rangeLevel() {
    RangeLevel range = partitioning.range();
    if (range == null) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "%s has no range partitions: only a table created with PARTITION BY RANGE has them",
          table);
    }
    return range;
  }

  private void setRanges(List<RangePartition> partitions) {
    partitioning =
        new Partitioning(
            partitioning.hashLevels(),
            new RangeLevel(rangeLevel().columns(), partitions),
            partitioning.fields());
  }
}
