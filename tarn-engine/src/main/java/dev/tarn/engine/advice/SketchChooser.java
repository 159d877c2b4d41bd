package dev.tarn.engine.advice;

import static java.util.stream.Collectors.toSet;

import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.duckdb.syntax.Expr.Subquery;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.Oracle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Chooses few, small views for many queries. */
final class SketchChooser {
  // Shares of the base table's rows.
  private static final double SMALL_SHARE = 0.1;
  private static final double USEFUL_SHARE = 0.5;

  // A view of this many rows answers in a few milliseconds, however much larger it is than it need
  // be.
  private static final long INSTANT_ROWS = 100_000;

  private final SketchSizes sizes;
  private final Oracle oracle;
  private final Predicate<Expr> isVolatile;
  private final Predicate<Sketch> isPossible;
  private final List<Sketch> chosen = new ArrayList<>();

  /** {@code isVolatile} tells the conditions that no view may hold, such as one on today's date. */
  SketchChooser(
      SketchSizes sizes, Oracle oracle, Predicate<Expr> isVolatile, Predicate<Sketch> isPossible) {
    this.isPossible = isPossible;
    this.sizes = sizes;
    this.oracle = oracle;
    this.isVolatile = isVolatile;
  }

  List<Sketch> chosen() {
    return chosen;
  }

  /** Makes room for a block in a view that is already chosen, or adds one for it. */
  void add(Block block) {
    Sketch sketch = generalized(Sketch.of(block));
    if (!isPossible.test(sketch) || sizes.rows(sketch) > USEFUL_SHARE * sizes.baseRows(sketch)) {
      return;
    }
    List<Sketch> partners =
        chosen.stream().filter(other -> other.join().equals(sketch.join())).toList();
    sizes.measure(partners.stream().map(partner -> partner.mergedWith(sketch)).toList());
    partners.stream()
        .filter(partner -> worthMerging(partner, sketch))
        .min(
            Comparator.comparingLong(
                partner -> sizes.rows(partner.mergedWith(sketch)) - sizes.rows(partner)))
        .ifPresentOrElse(
            partner -> chosen.set(chosen.indexOf(partner), partner.mergedWith(sketch)),
            () -> chosen.add(sketch));
  }

  /**
   * Turns filters into groups for as long as the view stays small, since dashboards vary their
   * values.
   */
  private Sketch generalized(Sketch exact) {
    Sketch sketch = exact;
    for (Expr filter : exact.filters()) {
      if (filter.contains(Subquery.class) || isVolatile.test(filter)) {
        sketch = sketch.generalizing(filter, oracle);
      }
    }
    // Conditions on the same columns go together: half of a range is no use.
    Map<Set<Field>, List<Expr>> byColumns =
        sketch.filters().stream()
            .filter(filter -> filter.contains(Literal.class))
            .collect(
                Collectors.groupingBy(
                    filter -> filter.nodes(Field.class).collect(toSet()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    for (List<Expr> filters : byColumns.values()) {
      Sketch wider = sketch;
      for (Expr filter : filters) {
        wider = wider.generalizing(filter, oracle);
      }
      if (sizes.rows(wider) <= SMALL_SHARE * sizes.baseRows(wider)) {
        sketch = wider;
      }
    }
    return sketch;
  }

  private boolean worthMerging(Sketch first, Sketch second) {
    long merged = sizes.rows(first.mergedWith(second));
    long apart = sizes.rows(first) + sizes.rows(second);
    long base = sizes.baseRows(first);
    return (merged <= apart && merged <= USEFUL_SHARE * base)
        || (merged <= INSTANT_ROWS && merged <= SMALL_SHARE * base);
  }
}
