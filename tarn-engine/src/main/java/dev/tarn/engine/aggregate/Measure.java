package dev.tarn.engine.aggregate;

import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Aggregate;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Cast;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.engine.aggregate.State.Kind;
import dev.tarn.engine.block.Normalizer;
import dev.tarn.engine.block.Oracle;
import dev.tarn.engine.block.Wording;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;

/** An aggregate call, as the states that it needs and the way to finish it from them. */
public sealed interface Measure {
  /** Throws {@link NotUnderstood} for an aggregate that cannot be computed in parts. */
  static Measure of(Aggregate call, Oracle oracle) {
    String function =
        switch (call.name()) {
          case "mean" -> "avg";
          case "stddev" -> "stddev_samp";
          case "variance" -> "var_samp";
          case "countif" -> "count_if";
          default -> call.name();
        };
    Expr value = call.argument();
    if (Set.of("bool_and", "bool_or", "count_if").contains(function)) {
      // Counting the true values lets a removal be retracted.
      value = new Cast(new Cast(value, "BOOLEAN"), "INTEGER");
    } else if (function.equals("count")
        && !call.distinct()
        && value instanceof Literal
        && !value.equals(Literal.NULL)) {
      value = Literal.ONE;
    }
    // Every supported aggregate passes over NULL, so FILTER and CASE mean the same.
    value =
        Normalizer.normalize(
            call.filter() == null ? value : Call.of("CASE", call.filter(), value, Literal.NULL));

    if (call.distinct() && Set.of("count", "sum", "avg").contains(function)) {
      return new Distinct(function, value);
    }
    Kind kind =
        switch (function) {
          case "count" -> Kind.COUNT;
          case "min" -> Kind.MIN;
          case "max" -> Kind.MAX;
          case "sum", "avg", "bool_and", "bool_or", "count_if" -> Kind.SUM;
          case "var_samp", "var_pop", "stddev_samp", "stddev_pop" -> Kind.SQUARES;
          default ->
              throw new NotUnderstood(function + "() cannot be computed from partial results");
        };
    if (kind == Kind.COUNT) {
      return new Merged(function, State.count(value));
    }
    String type = oracle.typeOf(value);
    if (kind != Kind.MIN
        && kind != Kind.MAX
        && (call.distinct() || NumberType.of(type).isEmpty())) {
      throw new NotUnderstood(Wording.of(call) + " cannot be computed from partial results");
    }
    return new Merged(function, new State(kind, value, type));
  }

  /** An aggregate of distinct values. No state can hold those, so they must be among the groups. */
  record Distinct(String function, Expr argument) implements Measure {
    public String finish(String column) {
      return function + "(DISTINCT " + column + ")";
    }
  }

  /** An aggregate that comes from merging a state and its companions. */
  record Merged(String function, State state) implements Measure {
    /** An aggregate with the value and type of the call, given the column of each state. */
    public String finish(Function<State, String> column) {
      return switch (function) {
        case "count", "min", "max" -> state.merge(column);
        case "sum", "count_if" ->
            "CAST(" + state.merge(column) + " AS " + state.number().sum() + ")";
        case "bool_or" -> "(" + state.merge(column) + " > 0)";
        case "bool_and" -> "(" + state.merge(column) + " = " + count(column) + ")";
        case "avg" -> average(column);
        default -> "finalize(" + state.mergeMoments(function, column) + ")";
      };
    }

    // DuckDB divides in more than double precision. Letting it do so gives the same last digit.
    private String average(Function<State, String> column) {
      NumberType number = state.number();
      if (!number.exact()) {
        return "(" + state.merge(column) + " / nullif(" + count(column) + ", 0))";
      }
      return String.format(
          Locale.ROOT,
          "finalize(to_aggregate_state({count: CAST(%s AS UBIGINT), value: CAST(%s AS HUGEINT)},"
              + " 'avg', ['%s']))",
          count(column),
          // The digits without the point: multiplying by the scale could overflow a decimal.
          number.scale() == 0
              ? state.merge(column)
              : "replace(CAST(" + state.merge(column) + " AS VARCHAR), '.', '')",
          number.averaged());
    }

    private String count(Function<State, String> column) {
      return State.count(state.argument()).merge(column);
    }
  }
}
