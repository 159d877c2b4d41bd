package dev.tarn.lake.layout;

import dev.tarn.core.scan.Filter;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.lake.rows.Rows;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The few values that a filter leaves possible for some columns, through equality and IN. */
public final class FixedValues {
  private static final int MAX_COMBINATIONS = 4096;

  private FixedValues() {}

  /** A row for each possible combination. Empty if the filter leaves a column open. */
  public static Optional<Rows> of(Filter filter, List<Column> columns) {
    List<List<@Nullable Object>> choices = new ArrayList<>();
    long combinations = 1;
    for (Column column : columns) {
      List<@Nullable Object> values = values(filter, column);
      if (values == null || combinations * values.size() > MAX_COMBINATIONS) {
        return Optional.empty();
      }
      combinations *= values.size();
      choices.add(values);
    }
    Rows rows = Rows.create(columns);
    for (int combination = 0; combination < combinations; combination++) {
      int rest = combination;
      for (int i = 0; i < columns.size(); i++) {
        rows.cells().get(i).add(choices.get(i).get(rest % choices.get(i).size()));
        rest /= choices.get(i).size();
      }
    }
    return Optional.of(rows);
  }

  /** Null stands for any value. */
  private static @Nullable List<@Nullable Object> values(Filter filter, Column column) {
    List<@Nullable Object> values = new ArrayList<>();
    if (filter instanceof Filter.And and) {
      return and.terms().stream()
          .map(term -> values(term, column))
          .filter(Objects::nonNull)
          .min(Comparator.comparingInt(List::size))
          .orElse(null);
    } else if (filter instanceof Filter.Or or) {
      for (Filter term : or.terms()) {
        List<@Nullable Object> some = values(term, column);
        if (some == null) {
          return null;
        }
        values.addAll(some);
      }
    } else if (filter instanceof Filter.Compare compare
        && compare.comparison() == Filter.Comparison.EQUAL
        && compare.column().id() == column.id()) {
      values.add(compare.value());
    } else if (filter instanceof Filter.In in && in.column().id() == column.id()) {
      values.addAll(in.values());
    } else if (filter instanceof Filter.IsNull isNull && isNull.column().id() == column.id()) {
      values.add(null);
    } else {
      return null;
    }
    return values.stream().allMatch(value -> fits(value, column.type())) ? values : null;
  }

  private static boolean fits(@Nullable Object value, DataType type) {
    return !(value instanceof BigDecimal decimal)
        || (decimal.scale() == type.scale() && decimal.precision() <= type.precision());
  }
}
