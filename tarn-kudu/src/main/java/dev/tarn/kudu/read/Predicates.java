package dev.tarn.kudu.read;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.scan.Filter;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.kudu.schema.KuduTypes;
import dev.tarn.kudu.schema.Mapping;
import dev.tarn.kudu.schema.Mapping.Place;
import dev.tarn.kudu.value.Key;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.client.KuduPredicate;
import org.apache.kudu.client.KuduPredicate.ComparisonOp;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.PartitionSchema;
import org.jspecify.annotations.Nullable;

/** The part of a filter that Kudu can test. It never leaves out a row that the filter passes. */
final class Predicates {
  // To prune a hash level, the client hashes every combination of its columns' values.
  private static final long MAX_COMBINATIONS = 100_000;

  private final Mapping mapping;
  private final KuduTable table;
  private final List<KuduPredicate> found = new ArrayList<>();

  private Predicates(KuduSnapshot snapshot) {
    this.mapping = snapshot.mapping();
    this.table = snapshot.table();
  }

  static List<KuduPredicate> of(KuduSnapshot snapshot, Filter filter) {
    Predicates predicates = new Predicates(snapshot);
    predicates.add(filter);
    predicates.addLists(listedValues(filter));
    return predicates.found;
  }

  /** What all rows with these keys pass. */
  static List<KuduPredicate> ofKeys(KuduSnapshot snapshot, Collection<Key> keys) {
    List<Column> columns = snapshot.mapping().keyColumns();
    Map<Column, Set<Object>> values = new HashMap<>();
    for (Key key : keys) {
      List<@Nullable Object> cells = key.values(columns);
      for (int i = 0; i < cells.size(); i++) {
        Column column = columns.get(i);
        Object cell = cells.get(i);
        if (snapshot.mapping().place(column).encodedKey() < 0) {
          values
              .computeIfAbsent(column, unused -> new HashSet<>())
              .add(cell == null ? KuduTypes.placeholder(column.type()) : cell);
        }
      }
    }
    Predicates predicates = new Predicates(snapshot);
    predicates.addLists(values);
    return predicates.found;
  }

  private void add(Filter filter) {
    if (filter instanceof Filter.And and) {
      and.terms().forEach(this::add);
    } else if (filter instanceof Filter.IsNull test) {
      addNullTest(mapping.place(test.column()), true);
    } else if (filter instanceof Filter.IsNotNull test) {
      addNullTest(mapping.place(test.column()), false);
    } else if (filter instanceof Filter.Compare compare) {
      ComparisonOp operator =
          switch (compare.comparison()) {
            case EQUAL -> ComparisonOp.EQUAL;
            case LESS -> ComparisonOp.LESS;
            case LESS_OR_EQUAL -> ComparisonOp.LESS_EQUAL;
            case GREATER -> ComparisonOp.GREATER;
            case GREATER_OR_EQUAL -> ComparisonOp.GREATER_EQUAL;
            case NOT_EQUAL -> null;
          };
      if (operator != null) {
        DataType type = compare.column().type();
        tryAdd(
            compare.column(),
            stored ->
                KuduPredicate.newComparisonPredicate(
                    stored, operator, KuduTypes.toKudu(type, compare.value())));
      }
    }
  }

  private void addNullTest(Place place, boolean isNull) {
    if (place.nullFlag() >= 0) {
      ColumnSchema flag = table.getSchema().getColumnByIndex(place.nullFlag());
      found.add(KuduPredicate.newComparisonPredicate(flag, ComparisonOp.EQUAL, isNull ? 1L : 0L));
    } else if (isNull) {
      found.add(KuduPredicate.newIsNullPredicate(place.stored()));
    } else if (place.stored().isNullable()) {
      found.add(KuduPredicate.newIsNotNullPredicate(place.stored()));
    }
  }

  private void addLists(Map<Column, Set<Object>> values) {
    Map<Integer, Column> byId = new HashMap<>();
    values
        .keySet()
        .forEach(column -> byId.put(table.getSchema().getColumnId(column.name()), column));
    for (PartitionSchema.HashBucketSchema level :
        table.getPartitionSchema().getHashBucketSchemas()) {
      List<Column> hashed =
          level.getColumnIds().stream().sorted().map(byId::get).filter(Objects::nonNull).toList();
      double combinations =
          hashed.stream()
              .mapToDouble(column -> values.getOrDefault(column, Set.of()).size())
              .reduce(1, (left, right) -> left * right);
      if (hashed.size() > 1 && combinations > MAX_COMBINATIONS) {
        values.remove(hashed.get(hashed.size() - 1));
      }
    }
    values.forEach(
        (column, listed) ->
            tryAdd(
                column,
                stored ->
                    KuduPredicate.newInListPredicate(
                        stored,
                        listed.stream().map(v -> KuduTypes.toKudu(column.type(), v)).toList())));
  }

  private void tryAdd(Column column, Function<ColumnSchema, KuduPredicate> predicate) {
    // Kudu does not order NaN and -0.0 as SQL does, nor lists at all.
    if (column.type().isFloatingPoint() || column.type().kind() == DataType.Kind.LIST) {
      return;
    }
    try {
      found.add(predicate.apply(mapping.place(column).stored()));
    } catch (IllegalArgumentException | ArithmeticException beyondKudu) {
      // A value such as an infinite date. Whoever reads the scan still filters the rows.
    }
  }

  /** For some columns, values of which every row that passes has one. */
  private static Map<Column, Set<Object>> listedValues(Filter filter) {
    Map<Column, Set<Object>> values = new HashMap<>();
    if (filter instanceof Filter.In in) {
      values.put(in.column(), new HashSet<>(in.values()));
    } else if (filter instanceof Filter.Compare compare
        && compare.comparison() == Filter.Comparison.EQUAL) {
      values.put(compare.column(), new HashSet<>(List.of(compare.value())));
    } else if (filter instanceof Filter.And and) {
      and.terms().forEach(term -> values.putAll(listedValues(term)));
    } else if (filter instanceof Filter.Or or && !or.terms().isEmpty()) {
      values.putAll(listedValues(or.terms().get(0)));
      for (Filter term : or.terms()) {
        Map<Column, Set<Object>> others = listedValues(term);
        values.keySet().retainAll(others.keySet());
        values.forEach((column, listed) -> listed.addAll(requireNonNull(others.get(column))));
      }
    }
    return values;
  }
}
