package dev.tarn.duckdb.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One SELECT as it was written, with its CTEs put in place of their names.
 *
 * @param groupingSets positions in {@code groups}; a plain GROUP BY has one set, and no GROUP BY
 *     none
 * @param distinctOn null without DISTINCT, empty for a plain DISTINCT
 */
public record Select(
    List<Item> items,
    From from,
    @Nullable Expr where,
    List<Expr> groups,
    List<List<Integer>> groupingSets,
    boolean groupByAll,
    @Nullable Expr having,
    @Nullable Expr qualify,
    @Nullable List<Expr> distinctOn,
    List<Order> order,
    @Nullable Expr limit,
    @Nullable Expr offset) {

  /** An entry of the select list. The alias is empty if there is none. */
  public record Item(Expr expr, String alias) {}

  /** A sort key, and the words that follow it. {@code ORDER BY ALL} is a star. */
  public record Order(Expr expr, String direction) {}

  /** A FROM clause. */
  public sealed interface From {}

  /** A table or view. */
  public record Named(List<String> path, String alias, List<String> columnNames) implements From {}

  /** A subquery or a CTE. */
  public record Derived(Select select, String alias, List<String> columnNames) implements From {}

  /** A join. A comma is an inner join with no condition. */
  public record Join(
      JoinKind kind, From left, From right, @Nullable Expr on, List<String> using, boolean natural)
      implements From {}

  /** The joins that are understood. */
  public enum JoinKind {
    INNER,
    LEFT,
    RIGHT
  }
}
