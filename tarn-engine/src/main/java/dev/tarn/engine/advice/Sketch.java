package dev.tarn.engine.advice;

import static java.util.Objects.requireNonNull;

import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Aggregate;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Cast;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.duckdb.syntax.Expr.Subquery;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.Join;
import dev.tarn.engine.block.Normalizer;
import dev.tarn.engine.block.Oracle;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A view that could be proposed.
 *
 * @param join the inputs, with only the conditions that join them
 * @param filters conditions of WHERE, which tie the view to queries that have them
 */
record Sketch(Join join, Set<Expr> filters, Set<Expr> keys, Set<Aggregate> aggregates) {
  /** The smallest view that answers a block: it keeps all of its filters. */
  static Sketch of(Block written) {
    List<Join.Input> inputs = written.join().inputs();
    // One order for the inner inputs, so that a join is recognized however it was written.
    Comparator<Integer> byName =
        Comparator.comparing(i -> inputs.get(i).isOuter() ? "" : inputs.get(i).name().toString());
    Block block =
        written.reordered(
            IntStream.range(0, inputs.size())
                .boxed()
                .sorted(
                    Comparator.<Integer, Boolean>comparing(i -> inputs.get(i).isOuter())
                        .thenComparing(byName))
                .toList());
    Map<Boolean, List<Expr>> joins =
        block.join().predicates().stream().collect(Collectors.partitioningBy(Sketch::joinsInputs));
    return new Sketch(
        new Join(
            block.join().inputs(),
            requireNonNull(joins.get(true)).stream()
                .sorted(Comparator.comparing(Expr::sql))
                .toList()),
        new LinkedHashSet<>(requireNonNull(joins.get(false))),
        block.groups().stream()
            .filter(group -> group.contains(Field.class))
            .collect(Collectors.toCollection(LinkedHashSet::new)),
        new LinkedHashSet<>(
            block.aggregateCalls().isEmpty()
                ? List.of(new Aggregate("count", false, Literal.ONE, null))
                : block.aggregateCalls()));
  }

  private static boolean joinsInputs(Expr predicate) {
    return predicate.nodes(Field.class).map(Field::source).distinct().count() > 1
        && !predicate.contains(Subquery.class);
  }

  /**
   * The view with a filter's columns among its groups instead, so that it serves any values of
   * them.
   */
  Sketch generalizing(Expr filter, Oracle oracle) {
    Set<Expr> remaining = new LinkedHashSet<>(filters);
    remaining.remove(filter);
    Set<Expr> more = new LinkedHashSet<>(keys);
    addSubjects(filter, more, oracle);
    return new Sketch(join, remaining, more, aggregates);
  }

  private static void addSubjects(Expr condition, Set<Expr> keys, Oracle oracle) {
    if (Normalizer.isComparison(condition) && !condition.children().get(1).contains(Field.class)) {
      Expr subject = condition.children().get(0);
      if (subject instanceof Field field && field.type().startsWith("TIMESTAMP")) {
        keys.add(
            Call.of("date_trunc", Literal.of(edgeUnit((Call) condition, field, oracle)), field));
      } else if (subject.contains(Field.class)) {
        keys.add(subject);
      }
    } else if (condition instanceof Call call && Set.of("AND", "OR", "NOT").contains(call.name())) {
      call.children().forEach(child -> addSubjects(child, keys, oracle));
    } else if (condition instanceof Call call
        && call.name().equals("IN")
        && call.child(0).contains(Field.class)) {
      keys.add(call.child(0));
    } else {
      condition.nodes(Field.class).forEach(keys::add);
    }
  }

  /** The coarsest unit on whose edge a time bound falls. */
  private static String edgeUnit(Call bound, Field time, Oracle oracle) {
    Expr value = new Cast(bound.child(1), time.type());
    Expr edge =
        Set.of(">=", "<").contains(bound.name())
            ? value
            : Call.of("+", value, Call.of("to_microseconds", Literal.ONE));
    return Stream.of("day", "hour")
        .filter(
            unit ->
                Objects.equals(
                    oracle.evaluate(
                        Call.of("=", Call.of("date_trunc", Literal.of(unit), edge), edge)),
                    true))
        .findFirst()
        .orElse("minute");
  }

  /** One view for the queries of both. A filter that only one has becomes a group of its own. */
  Sketch mergedWith(Sketch other) {
    Set<Expr> shared = new LinkedHashSet<>(filters);
    shared.retainAll(other.filters);
    Set<Expr> allKeys = new LinkedHashSet<>(keys);
    allKeys.addAll(other.keys);
    Stream.concat(filters.stream(), other.filters.stream())
        .filter(filter -> !shared.contains(filter))
        .forEach(allKeys::add);
    Set<Aggregate> allAggregates = new LinkedHashSet<>(aggregates);
    allAggregates.addAll(other.aggregates);
    return new Sketch(join, shared, allKeys, allAggregates);
  }

  /** What the stored rows differ in: the groups, and the values that are counted distinctly. */
  List<Expr> storedKeys() {
    return Stream.concat(
            keys.stream(), aggregates.stream().filter(Aggregate::distinct).map(Aggregate::argument))
        .toList();
  }
}
