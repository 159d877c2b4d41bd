package dev.tarn.engine.aggregate;

import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Literal;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * A partial result over some of a group's rows. This is the one definition of how it is computed,
 * merged and retracted; refresh, roll-up and the correction of stale views all use it.
 *
 * <p>A state over no values is 0 for a count and NULL otherwise. Methods take and return SQL.
 *
 * @param type the type of the argument
 */
public record State(Kind kind, Expr argument, String type) {
  /** The number of rows. */
  public static final State ROWS = count(Literal.ONE);

  private static final String MOMENTS = "STRUCT(count UBIGINT, mean DOUBLE, dsquared DOUBLE)";

  /** What a state holds about the values that are not NULL. */
  public enum Kind {
    COUNT,
    SUM,
    MIN,
    MAX,
    MEAN,
    /**
     * The sum of squared distances from the mean, which keeps its digits where a sum of squares
     * would not.
     */
    SQUARES
  }

  public static State count(Expr argument) {
    return new State(Kind.COUNT, argument, "");
  }

  /** The states that this one cannot be merged or retracted without, itself last. */
  public List<State> withCompanions() {
    return switch (kind) {
      case COUNT, MIN, MAX -> List.of(this);
      case SUM -> List.of(count(argument), this);
      case MEAN, SQUARES -> List.of(count(argument), sibling(Kind.MEAN), sibling(Kind.SQUARES));
    };
  }

  /** The type of the state itself. */
  public String valueType() {
    return switch (kind) {
      case COUNT -> "BIGINT";
      case SUM -> number().storedSum();
      case MIN, MAX -> type;
      case MEAN, SQUARES -> "DOUBLE";
    };
  }

  /** Whether removed rows can be taken out by arithmetic alone. */
  public boolean retracts() {
    return kind == Kind.COUNT || (kind == Kind.SUM && number().exact());
  }

  /** Whether the order of merging can change the last digits. */
  public boolean rounds() {
    return !retracts() && kind != Kind.MIN && kind != Kind.MAX;
  }

  /** An aggregate that gives the state of rows. */
  public String accumulate(String value) {
    return switch (kind) {
      case COUNT, SUM, MIN, MAX -> kind + "(" + value + ")";
      case MEAN, SQUARES ->
          "CASE WHEN count("
              + value
              + ") > 0 THEN "
              + moment("var_pop(" + value + ") EXPORT_STATE")
              + " END";
    };
  }

  /** The state of one value that is repeated. */
  public String repeated(String value, String times) {
    return switch (kind) {
      case COUNT -> "CASE WHEN " + value + " IS NULL THEN 0 ELSE " + times + " END";
      case SUM -> "CAST(" + value + " AS " + valueType() + ") * " + times;
      case MIN, MAX, MEAN -> "CAST(" + value + " AS " + valueType() + ")";
      case SQUARES -> "CASE WHEN " + value + " IS NOT NULL THEN 0::DOUBLE END";
    };
  }

  /** An aggregate that merges states, given the column of each. */
  public String merge(Function<State, String> column) {
    return switch (kind) {
      case COUNT -> "CAST(coalesce(sum(" + column.apply(this) + "), 0) AS BIGINT)";
      case SUM, MIN, MAX -> kind + "(" + column.apply(this) + ")";
      case MEAN, SQUARES ->
          "CASE WHEN "
              + count(argument).merge(column)
              + " > 0 THEN "
              + moment(mergeMoments("var_pop", column))
              + " END";
    };
  }

  /**
   * An aggregate that merges the states whose sign is 1 and retracts those whose sign is -1. Its
   * value is of no use where {@link #lostBy} holds.
   */
  public String mergeSigned(Function<State, String> column, String sign) {
    if (!retracts()) {
      return merge(onSide(column, sign + " > 0"));
    }
    String total = merge(state -> sign + " * " + column.apply(state));
    return kind == Kind.COUNT
        ? total
        : "CASE WHEN " + count(argument).mergeSigned(column, sign) + " > 0 THEN " + total + " END";
  }

  /**
   * An aggregate that is true where a removal leaves the state unknown, so that rows must be read.
   */
  public String lostBy(Function<State, String> column, String sign) {
    Function<State, String> removed = onSide(column, sign + " < 0");
    Function<State, String> kept = onSide(column, sign + " > 0");
    return switch (kind) {
      case MIN -> merge(removed) + " <= " + merge(kept);
      case MAX -> merge(removed) + " >= " + merge(kept);
      // Subtracting would leave rounding error behind: 1e20 + 1 - 1e20 is 0.
      case COUNT, SUM, MEAN, SQUARES ->
          retracts() ? "false" : count(argument).merge(removed) + " > 0";
    };
  }

  /** An aggregate that gives DuckDB's own state of a variance function, merged by DuckDB. */
  String mergeMoments(String function, Function<State, String> column) {
    String count = column.apply(count(argument));
    return String.format(
        Locale.ROOT,
        "combine_aggr(to_aggregate_state({count: CAST(%s AS UBIGINT), mean: %s, dsquared: %s},"
            + " '%s', ['DOUBLE'])) FILTER (WHERE %s > 0)",
        count,
        column.apply(sibling(Kind.MEAN)),
        column.apply(sibling(Kind.SQUARES)),
        function,
        count);
  }

  NumberType number() {
    return NumberType.of(type).orElseThrow();
  }

  private State sibling(Kind other) {
    return new State(other, argument, type);
  }

  private String moment(String exported) {
    return "CAST(" + exported + " AS " + MOMENTS + ")." + (kind == Kind.MEAN ? "mean" : "dsquared");
  }

  private static Function<State, String> onSide(Function<State, String> column, String side) {
    return state -> "CASE WHEN " + side + " THEN " + column.apply(state) + " END";
  }
}
