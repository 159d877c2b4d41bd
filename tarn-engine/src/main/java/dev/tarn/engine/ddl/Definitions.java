package dev.tarn.engine.ddl;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Ddl;
import dev.tarn.core.table.Derivation;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.Partitioning.Bound;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.convert.ValueRows;
import dev.tarn.engine.statement.ColumnDefinition;
import dev.tarn.engine.statement.Layout;
import dev.tarn.engine.statement.RowSource.Cell;
import dev.tarn.engine.statement.RowSource.CellKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns DDL into the store's terms: defaults and bounds become values. */
final class Definitions {
  private final StatementContext context;

  Definitions(StatementContext context) {
    this.context = context;
  }

  TableDefinition table(List<ColumnDefinition> declared, Layout layout) {
    checkProperties(layout.properties());
    List<Column> columns = new ArrayList<>();
    for (ColumnDefinition column : declared) {
      boolean inKey = layout.primaryKey().stream().anyMatch(key -> Names.same(key, column.name()));
      columns.add(
          new Column(
              columns.size() + 1,
              column.name(),
              column.type(),
              column.nullable() && !inKey,
              defaultValue(column)));
    }
    TableSchema schema = new TableSchema(columns, layout.primaryKey());
    RangeLevel range = layout.range() == null ? null : rangeLevel(layout.range(), schema);
    return new TableDefinition(
        schema,
        new Partitioning(layout.hashLevels(), range, layout.fields()),
        layout.storage(),
        layout.properties());
  }

  @Nullable Object defaultValue(ColumnDefinition column) {
    String expression = column.defaultExpression();
    if (expression == null) {
      return null;
    }
    List<Column> target = List.of(Column.optional(1, column.name(), column.type()));
    return constants(List.of(List.of(expression)), target).get(0).get(0);
  }

  List<RangePartition> ranges(List<Layout.Range> ranges, List<String> names, TableSchema schema) {
    List<Layout.Limit> limits =
        ranges.stream()
            .flatMap(range -> Stream.of(range.lower(), range.upper()))
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    for (Layout.Limit limit : limits) {
      if (limit.expressions().size() != names.size()) {
        throw invalidBound(
            limit, "needs one value for each of the range columns " + Ddl.names(names));
      }
    }
    List<List<@Nullable Object>> values =
        constants(
            limits.stream().map(Layout.Limit::expressions).toList(),
            names.stream().map(schema::column).toList());
    Map<Layout.Limit, Bound> bounds = new HashMap<>();
    for (int i = 0; i < limits.size(); i++) {
      if (values.get(i).contains(null)) {
        throw invalidBound(limits.get(i), "holds NULL: leave a bound out to keep that end open");
      }
      bounds.put(limits.get(i), new Bound(List.copyOf(values.get(i)), limits.get(i).inclusive()));
    }
    return ranges.stream()
        .map(range -> new RangePartition(bounds.get(range.lower()), bounds.get(range.upper())))
        .toList();
  }

  static void checkProperties(Map<String, String> properties) {
    for (String property : List.of(Derivation.DERIVED, Derivation.SEGMENT_COLUMN)) {
      if (properties.containsKey(property)) {
        throw new TarnException(
            ErrorCode.INVALID_PROPERTY, "The property '%s' is Tarn's own: leave it out", property);
      }
    }
  }

  void noticeIgnoredOptions(List<ColumnDefinition> columns) {
    List<String> options =
        columns.stream().flatMap(column -> column.ignoredOptions().stream()).distinct().toList();
    if (!options.isEmpty()) {
      context.notice("These column options are not kept: " + String.join(", ", options));
    }
  }

  void noticeStorage(TableName name) {
    if (context
        .store()
        .table(name)
        .map(Table::definition)
        .filter(KuduProperties::standsIn)
        .isPresent()) {
      context.notice(
          "No Kudu cluster is set, so "
              + name
              + " lives in the embedded store, under Kudu's rules");
    }
  }

  private List<List<@Nullable Object>> constants(
      List<List<String>> expressions, List<Column> columns) {
    List<List<Cell>> cells =
        expressions.stream()
            .map(row -> row.stream().map(sql -> new Cell(CellKind.EXPRESSION, sql)).toList())
            .toList();
    ValueRows values = ValueRows.evaluate(context.runner(), "", cells, columns);
    if (!values.roundings().isEmpty()) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "A default or a bound must fit its column exactly, but %s",
          values.roundings().get(0));
    }
    return values.rows();
  }

  private RangeLevel rangeLevel(Layout.RangeClause clause, TableSchema schema) {
    List<String> columns = clause.columns().isEmpty() ? schema.primaryKey() : clause.columns();
    // Without any column the store refuses the level, and says why.
    return new RangeLevel(
        columns, columns.isEmpty() ? List.of() : ranges(clause.partitions(), columns, schema));
  }

  private static TarnException invalidBound(Layout.Limit limit, String problem) {
    return new TarnException(
        ErrorCode.INVALID_DEFINITION,
        "The range bound (%s) %s",
        String.join(", ", limit.expressions()),
        problem);
  }
}
