package dev.tarn.engine.rollup;

import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Cast;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.engine.block.Normalizer;
import dev.tarn.engine.block.Oracle;
import dev.tarn.engine.block.Wording;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Computes expressions of the base rows from a view's keys alone, where that gives the same value.
 */
final class KeyMatcher {
  private final StateLayout layout;
  private final int viewInputs;
  private final String alias;
  private final Oracle oracle;

  /** Fields of sources from {@code viewInputs} on belong to tables that are joined to the view. */
  KeyMatcher(StateLayout layout, int viewInputs, String alias, Oracle oracle) {
    this.layout = layout;
    this.viewInputs = viewInputs;
    this.alias = alias;
    this.oracle = oracle;
  }

  /** Throws {@link NotUnderstood} where {@link #find} gives null. */
  Expr require(Expr expr) {
    Expr found = find(expr);
    if (found == null) {
      throw new NotUnderstood("its groups do not determine " + Wording.of(expr));
    }
    return found;
  }

  @Nullable Expr find(Expr expr) {
    if (expr.nodes(Field.class).allMatch(field -> field.source() >= viewInputs)) {
      return expr;
    }
    StateLayout.Key key = layout.key(expr);
    if (key != null) {
      return key.read(alias);
    }
    if (expr instanceof Field) {
      return null;
    }
    List<Expr> children = new ArrayList<>();
    for (Expr child : expr.children()) {
      Expr found = find(child);
      if (found == null) {
        return Normalizer.isComparison(expr) ? boundOnAnEdge((Call) expr) : fromFinerBucket(expr);
      }
      children.add(found);
    }
    return expr.withChildren(children);
  }

  /** Months from days: any time within the day gives the same month, so its start will do. */
  private @Nullable Expr fromFinerBucket(Expr expr) {
    TimeBucket wanted = TimeBucket.reading(expr, oracle).orElse(null);
    if (wanted != null) {
      for (TimeBucket stored : bucketsOf(wanted.time())) {
        if (stored.unit().nestsIn(wanted.unit())) {
          return wanted.of(new Cast(require(stored.expr()), oracle.typeOf(wanted.time())));
        }
      }
    }
    return null;
  }

  /**
   * {@code t >= c} is {@code day(t) >= day(c)} exactly when the instant before c is in another day.
   */
  private @Nullable Expr boundOnAnEdge(Call bound) {
    Expr time = bound.child(0);
    Expr limit = bound.child(1);
    List<TimeBucket> buckets = bucketsOf(time);
    if (buckets.isEmpty()
        || limit.contains(Field.class)
        || Set.of("=", "<>").contains(bound.name())) {
      return null;
    }
    String type = oracle.typeOf(time);
    if (!oracle.inUtc() && !type.endsWith("ZONE") && oracle.typeOf(limit).endsWith("ZONE")) {
      return null;
    }
    Expr tick = type.equals("DATE") ? Literal.ONE : Call.of("to_microseconds", Literal.ONE);
    Expr value = new Cast(limit, type);
    Expr edge = Set.of(">=", "<").contains(bound.name()) ? value : Call.of("+", value, tick);
    for (TimeBucket bucket : buckets) {
      String bucketType = oracle.typeOf(bucket.expr());
      Expr isEdge =
          Call.of(
              "AND",
              Call.of("=", value, limit),
              Call.of("<", bucket.of(Call.of("-", edge, tick)), bucket.of(edge)));
      // The bound is fixed here, so that one made from now() cannot move before the query runs.
      Expr start = Call.of("CASE", isEdge, exactText(bucket.of(edge), bucketType), Literal.NULL);
      if (oracle.evaluate(start) instanceof String text) {
        return Call.of(
            bound.name().startsWith(">") ? ">=" : "<",
            require(bucket.expr()),
            fromExactText(text, bucketType));
      }
    }
    return null;
  }

  // A zoned time's own text leaves out the seconds of its offset.
  private static Expr exactText(Expr time, String type) {
    return new Cast(type.endsWith("ZONE") ? Call.of("epoch_us", time) : time, "VARCHAR");
  }

  private static Expr fromExactText(String text, String type) {
    return type.endsWith("ZONE")
        ? Call.of("make_timestamptz", Literal.of(Long.parseLong(text)))
        : new Cast(Literal.of(text), type);
  }

  private List<TimeBucket> bucketsOf(Expr time) {
    return layout.keys().stream()
        .map(StateLayout.Key::expr)
        .filter(expr -> expr.children().contains(time))
        .flatMap(expr -> TimeBucket.rounding(expr, oracle).stream())
        .filter(bucket -> bucket.time().equals(time))
        .toList();
  }
}
