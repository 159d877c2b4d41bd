package dev.tarn.core.table;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Partitioning.Bound;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.type.Values;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The partitions of a range level, for finding the one that holds a row or matches a statement. */
public final class Ranges {
  private final List<Column> columns;
  private final List<Span> ordered = new ArrayList<>();

  /** Fails if a partition is empty or two overlap. */
  public Ranges(List<Column> columns, List<RangePartition> partitions) {
    this.columns = columns;
    for (int i = 0; i < partitions.size(); i++) {
      ordered.add(span(partitions.get(i), i));
    }
    ordered.sort((left, right) -> compare(left.start(), right.start()));
    for (int i = 1; i < ordered.size(); i++) {
      if (compare(ordered.get(i - 1).end(), ordered.get(i).start()) > 0) {
        throw new TarnException(
            ErrorCode.INVALID_DEFINITION,
            "The range partitions %s and %s overlap: give each value at most one range",
            describe(partitions.get(ordered.get(i - 1).index())),
            describe(partitions.get(ordered.get(i).index())));
      }
    }
  }

  /** The position of the partition that holds a value for each range column, or -1. */
  public int find(List<Object> values) {
    Cut point = new Cut(values, false);
    int low = 0;
    int high = ordered.size() - 1;
    while (low <= high) {
      Span span = ordered.get((low + high) >>> 1);
      if (compare(point, span.start()) < 0) {
        high = ((low + high) >>> 1) - 1;
      } else if (compare(point, span.end()) >= 0) {
        low = ((low + high) >>> 1) + 1;
      } else {
        return span.index();
      }
    }
    return -1;
  }

  /**
   * The position of the partition that holds just the same values, however it is spelled, or -1.
   */
  public int indexOf(RangePartition partition) {
    Span wanted = span(partition, -1);
    return ordered.stream()
        .filter(s -> compare(s.start(), wanted.start()) == 0 && compare(s.end(), wanted.end()) == 0)
        .mapToInt(Span::index)
        .findFirst()
        .orElse(-1);
  }

  /** The partitions' positions, lowest range first. */
  List<Integer> ascending() {
    return ordered.stream().map(Span::index).toList();
  }

  /** A partition as DDL spells it, such as {@code 2023 <= VALUES < 2025}. */
  public String describe(RangePartition partition) {
    return Ddl.range(columns.stream().map(Column::type).toList(), partition);
  }

  private Span span(RangePartition partition, int index) {
    Bound lower = partition.lower();
    Bound upper = partition.upper();
    Span span =
        new Span(
            lower == null ? new Cut(List.of(), false) : cut(lower.values(), !lower.inclusive()),
            upper == null ? new Cut(List.of(), true) : cut(upper.values(), upper.inclusive()),
            index);
    if (compare(span.start(), span.end()) >= 0) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "The range partition %s is empty: its lower bound must be below its upper bound",
          describe(partition));
    }
    return span;
  }

  // The cut after 4 is the cut before 5, so VALUES <= 4 and VALUES < 5 are one range.
  private Cut cut(List<Object> values, boolean after) {
    if (values.size() != columns.size()) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "A range bound has %d values: give one for each range column (%s)",
          values.size(),
          columns.stream().map(Column::name).collect(joining(", ")));
    }
    int last = values.size() - 1;
    Object next = after ? successor(values.get(last)) : null;
    if (next == null) {
      return new Cut(values, after);
    }
    List<Object> moved = new ArrayList<>(values);
    moved.set(last, next);
    return new Cut(moved, false);
  }

  private static @Nullable Object successor(Object value) {
    if (value instanceof Integer || value instanceof Long) {
      long number = ((Number) value).longValue();
      return number == Long.MAX_VALUE ? null : number + 1;
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.add(decimal.ulp());
    }
    return value instanceof String text ? text + '\0' : null;
  }

  private int compare(Cut left, Cut right) {
    if (left.values().isEmpty() || right.values().isEmpty()) {
      return Integer.compare(left.infinity(), right.infinity());
    }
    for (int i = 0; i < columns.size(); i++) {
      int order =
          Values.compare(columns.get(i).type(), left.values().get(i), right.values().get(i));
      if (order != 0) {
        return order;
      }
    }
    return Boolean.compare(left.after(), right.after());
  }

  /** A place just before or after some values; without values, before or after all. */
  private record Cut(List<Object> values, boolean after) {
    int infinity() {
      return !values.isEmpty() ? 0 : after ? 1 : -1;
    }
  }

  private record Span(Cut start, Cut end, int index) {}
}
