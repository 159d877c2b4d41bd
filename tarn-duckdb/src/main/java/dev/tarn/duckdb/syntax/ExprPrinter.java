package dev.tarn.duckdb.syntax;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Names;
import dev.tarn.core.type.Values;
import dev.tarn.duckdb.syntax.Expr.Aggregate;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Cast;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Form;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.duckdb.syntax.Expr.Name;
import dev.tarn.duckdb.syntax.Expr.Subquery;
import dev.tarn.duckdb.syntax.Expr.Window;
import java.util.List;
import java.util.Set;

/** Writes expressions as SQL, with every operator in parentheses. */
final class ExprPrinter {
  private static final Set<String> INFIX =
      Set.of(
          "+",
          "-",
          "*",
          "/",
          "//",
          "%",
          "||",
          "=",
          "<>",
          "<",
          "<=",
          ">",
          ">=",
          "AND",
          "OR",
          "IS DISTINCT FROM",
          "IS NOT DISTINCT FROM");

  // Any other name is quoted, in case the grammar treats it specially, as it does trim.
  private static final Set<String> BARE_FUNCTIONS =
      Set.of(
          "COALESCE",
          "GROUPING",
          "date_trunc",
          "time_bucket",
          "strftime",
          "year",
          "quarter",
          "month",
          "week",
          "day",
          "hour",
          "minute",
          "lower",
          "upper",
          "round",
          "floor",
          "abs");

  private ExprPrinter() {}

  static boolean isInfix(String operator) {
    return INFIX.contains(operator);
  }

  static String print(Expr expr) {
    if (expr instanceof Field field) {
      return Field.alias(field.source()) + "." + Names.quote(field.name());
    }
    if (expr instanceof Name name) {
      return name.path().stream().map(Names::quote).collect(joining("."));
    }
    if (expr instanceof Literal literal) {
      return literal.kind() == Literal.Kind.STRING ? Values.quote(literal.text()) : literal.text();
    }
    if (expr instanceof Call call) {
      return call(call.name(), call.children().stream().map(Expr::sql).toList());
    }
    if (expr instanceof Cast cast) {
      return "CAST(" + cast.operand().sql() + " AS " + cast.type() + ")";
    }
    if (expr instanceof Aggregate aggregate) {
      return aggregate(aggregate);
    }
    if (expr instanceof Form form) {
      StringBuilder sql = new StringBuilder(form.pieces().get(0));
      for (int i = 0; i < form.children().size(); i++) {
        sql.append(form.children().get(i).sql()).append(form.pieces().get(i + 1));
      }
      return sql.toString();
    }
    if (expr instanceof Window window) {
      return print(window.form());
    }
    return expr instanceof Subquery subquery ? "(" + subquery.query() + ")" : "*";
  }

  private static String aggregate(Aggregate aggregate) {
    boolean countsRows =
        aggregate.name().equals("count")
            && !aggregate.distinct()
            && aggregate.argument().equals(Literal.ONE);
    return aggregate.name()
        + (aggregate.distinct() ? "(DISTINCT " : "(")
        + (countsRows ? "*" : aggregate.argument().sql())
        + ")"
        + (aggregate.filter() == null ? "" : " FILTER (WHERE " + aggregate.filter().sql() + ")");
  }

  private static String call(String name, List<String> arguments) {
    if (isInfix(name)) {
      return "(" + String.join(" " + name + " ", arguments) + ")";
    }
    return switch (name) {
      case "NOT", "EXISTS" -> "(" + name + " " + arguments.get(0) + ")";
      case "IS NULL", "IS NOT NULL" -> "(" + arguments.get(0) + " " + name + ")";
      case "BETWEEN" ->
          "("
              + arguments.get(0)
              + " BETWEEN "
              + arguments.get(1)
              + " AND "
              + arguments.get(2)
              + ")";
      case "IN" ->
          "("
              + arguments.get(0)
              + " IN ("
              + String.join(", ", arguments.subList(1, arguments.size()))
              + "))";
      case "CASE" -> {
        StringBuilder sql = new StringBuilder("CASE");
        int last = arguments.size() - 1;
        for (int i = 0; i < last; i += 2) {
          sql.append(" WHEN ").append(arguments.get(i));
          sql.append(" THEN ").append(arguments.get(i + 1));
        }
        yield sql + " ELSE " + arguments.get(last) + " END";
      }
      default ->
          (BARE_FUNCTIONS.contains(name) ? name : Names.quote(name))
              + "("
              + String.join(", ", arguments)
              + ")";
    };
  }
}
