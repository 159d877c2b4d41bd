package dev.tarn.engine.block;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Field;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a block starts from: the product of its inner inputs, left-joined to each outer
 * input in turn, then filtered. Any tree of inner and left joins is brought to this form.
 *
 * @param inputs a {@link Field}'s source is a position in this list
 * @param predicates conditions that all hold
 */
public record Join(List<Input> inputs, List<Expr> predicates) {
  /**
   * A table or analytical view.
   *
   * @param on the conditions of its left join, or null for an inner input
   */
  public record Input(TableName name, @Nullable List<Expr> on) {
    public boolean isOuter() {
      return on != null;
    }

    public Input mapConditions(UnaryOperator<Expr> change) {
      return on == null ? this : new Input(name, on.stream().map(change).toList());
    }
  }

  /** The inputs' positions in the order in which they are joined. */
  public List<Integer> joinOrder() {
    return IntStream.range(0, inputs.size())
        .boxed()
        .sorted(Comparator.comparing(input -> inputs.get(input).isOuter()))
        .toList();
  }

  /** Every condition, of WHERE and of the left joins. */
  public Stream<Expr> conditions() {
    return Stream.concat(
        predicates.stream(),
        inputs.stream().flatMap(input -> input.on == null ? Stream.empty() : input.on.stream()));
  }

  /** FROM and WHERE clauses, given a query for each input's rows. */
  public String sql(IntFunction<String> rows, List<Expr> morePredicates) {
    StringBuilder sql = new StringBuilder();
    for (int input : joinOrder()) {
      String relation = "(" + rows.apply(input) + ") AS " + Field.alias(input);
      sql.append(
          sql.isEmpty() ? " FROM " + relation : joinClause(inputs.get(input).on(), relation));
    }
    return sql + where(Stream.concat(predicates.stream(), morePredicates.stream()).toList());
  }

  public static String joinClause(@Nullable List<Expr> on, String relation) {
    return on == null ? " CROSS JOIN " + relation : " LEFT JOIN " + relation + " ON " + allOf(on);
  }

  public static String where(List<Expr> predicates) {
    return predicates.isEmpty() ? "" : " WHERE " + allOf(predicates);
  }

  public static String allOf(List<Expr> conditions) {
    return conditions.isEmpty()
        ? "true"
        : conditions.stream().map(Expr::sql).collect(joining(" AND "));
  }
}
