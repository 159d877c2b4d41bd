package dev.tarn.engine.block;

import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Aggregate;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Name;
import dev.tarn.duckdb.syntax.Expr.Window;
import dev.tarn.duckdb.syntax.Select.Order;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT with every name resolved: rows are joined, grouped, and then shaped into a result.
 * Expressions of the result refer to the rows only through {@link #group} and through aggregates.
 *
 * @param groups the grouping expressions; in a block that does not aggregate, the values that the
 *     result takes from each row
 * @param groupingSets positions in {@code groups}; none if the block does not aggregate
 * @param distinctOn null without DISTINCT, empty for a plain DISTINCT
 */
public record Block(
    Join join,
    List<Expr> groups,
    List<List<Integer>> groupingSets,
    List<Expr> outputs,
    @Nullable Expr having,
    @Nullable Expr qualify,
    @Nullable List<Expr> distinctOn,
    List<Order> order,
    @Nullable Expr limit,
    @Nullable Expr offset) {
  private static final String GROUP = "_tarn_g";

  /** Stands for the n-th grouping expression. */
  public static Name group(int index) {
    return new Name(List.of(GROUP + index));
  }

  public boolean aggregates() {
    return !groupingSets.isEmpty();
  }

  /** Whether each result row comes from one group, whatever the other groups hold. */
  public boolean keepsGroupsApart() {
    return groupingSets.size() <= 1
        && distinctOn == null
        && limit == null
        && offset == null
        && resultExpressions().noneMatch(expr -> expr.contains(Window.class));
  }

  /**
   * An expression of the result in terms of the rows, or empty if it is not the same all through a
   * group.
   */
  public Optional<Expr> ofRows(Expr result) {
    boolean varies =
        result.contains(Aggregate.class)
            || result.contains(Window.class)
            || result.nodes(Call.class).anyMatch(call -> call.name().equals("GROUPING"));
    return varies
        ? Optional.empty()
        : Optional.of(
            result.transform(
                node ->
                    node instanceof Name name
                        ? groups.get(Integer.parseInt(name.path().get(0).substring(GROUP.length())))
                        : node));
  }

  public Stream<Expr> resultExpressions() {
    return Stream.of(
            outputs.stream(),
            Stream.of(having, qualify, limit, offset).filter(Objects::nonNull),
            distinctOn == null ? Stream.<Expr>empty() : distinctOn.stream(),
            order.stream().map(Order::expr))
        .flatMap(Function.identity());
  }

  public Stream<Expr> expressions() {
    return Stream.of(join.conditions(), groups.stream(), resultExpressions())
        .flatMap(Function.identity());
  }

  public List<Aggregate> aggregateCalls() {
    return resultExpressions().flatMap(expr -> expr.nodes(Aggregate.class)).distinct().toList();
  }

  /** The same block with its inputs in another order, given as their present positions. */
  public Block reordered(List<Integer> positions) {
    if (positions.equals(positions.stream().sorted().toList())) {
      return this;
    }
    UnaryOperator<Expr> renumber =
        expr ->
            Normalizer.normalize(
                expr.transform(
                    node ->
                        node instanceof Field f
                            ? new Field(positions.indexOf(f.source()), f.name(), f.type())
                            : node));
    return over(
        new Join(
            positions.stream().map(i -> join.inputs().get(i).mapConditions(renumber)).toList(),
            join.predicates().stream().map(renumber).toList()),
        renumber);
  }

  /** The same block over other inputs, with each field changed and the expressions normal again. */
  public Block over(Join newJoin, UnaryOperator<Expr> ofRows) {
    return with(
        newJoin,
        groups.stream().map(ofRows).toList(),
        node -> node instanceof Aggregate ? node.mapChildren(ofRows) : node);
  }

  /** The same block with each node of its result's expressions changed. */
  public Block mapResult(UnaryOperator<Expr> ofNode) {
    return with(join, groups, ofNode);
  }

  private Block with(Join newJoin, List<Expr> newGroups, UnaryOperator<Expr> ofNode) {
    UnaryOperator<Expr> ofResult = expr -> expr.transform(ofNode);
    return new Block(
        newJoin,
        newGroups,
        groupingSets,
        outputs.stream().map(ofResult).toList(),
        having == null ? null : ofResult.apply(having),
        qualify == null ? null : ofResult.apply(qualify),
        distinctOn == null ? null : distinctOn.stream().map(ofResult).toList(),
        order.stream().map(key -> new Order(ofResult.apply(key.expr()), key.direction())).toList(),
        limit,
        offset);
  }
}
