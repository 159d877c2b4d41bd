package dev.tarn.engine.view;

import static java.util.stream.Collectors.joining;

import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Form;
import dev.tarn.engine.rollup.Sequence;
import java.util.List;
import java.util.Locale;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Sequence ranges to redo: those from {@code first} to {@code last}, and any others that are
 * listed.
 */
record RangeSet(long first, long last, SortedSet<Long> others) {
  static RangeSet between(long first, long last) {
    return new RangeSet(first, last, new TreeSet<>());
  }

  static RangeSet of(SortedSet<Long> ranges) {
    return new RangeSet(1, 0, ranges);
  }

  boolean contains(long range) {
    return (range >= first && range <= last) || others.contains(range);
  }

  /** A condition that a range number is one of these. */
  Expr holds(String range) {
    return Form.verbatim(
        String.format(Locale.ROOT, "(%s BETWEEN %d AND %d", range, first, last)
            + (others.isEmpty()
                ? ""
                : others.stream()
                    .map(String::valueOf)
                    .collect(joining(", ", " OR " + range + " IN (", ")")))
            + ")");
  }

  /** Conditions that just the base rows of these ranges pass. */
  List<Expr> rowsOf(Sequence sequence) {
    List<Expr> bounds =
        others.isEmpty()
            ? sequence.bounds(first, last)
            : sequence.bounds(others.first(), others.last());
    return Stream.concat(bounds.stream(), Stream.of(holds(sequence.range().sql()))).toList();
  }
}
