package dev.tarn.engine.block;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.table.Names;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Cast;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Literal;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Gives one spelling to expressions that always have the same value and type. */
public final class Normalizer {
  private static final Map<String, String> MIRRORED =
      Map.of("=", "=", "<>", "<>", "<", ">", "<=", ">=", ">", "<", ">=", "<=");
  private static final Map<String, String> SYNONYMS =
      Map.of(
          "datetrunc", "date_trunc",
          "datepart", "date_part",
          "lcase", "lower",
          "ucase", "upper",
          "substr", "substring",
          "dayofmonth", "day",
          "weekofyear", "week",
          "weekday", "dayofweek");
  private static final Map<String, String> PART_FUNCTIONS =
      Map.of(
          "year", "year",
          "quarter", "quarter",
          "month", "month",
          "week", "week",
          "day", "day",
          "hour", "hour",
          "minute", "minute",
          "dow", "dayofweek",
          "isodow", "isodow",
          "doy", "dayofyear");
  private static final Set<String> ARITHMETIC = Set.of("+", "-", "*", "/", "//", "%");
  private static final Comparator<Expr> BY_TEXT = Comparator.comparing(Expr::sql);

  // Terms that may fail keep their order, after those that may guard them.
  private static final Comparator<Expr> GUARDS_FIRST =
      Comparator.comparing(Normalizer::mayFail)
          .thenComparing(term -> mayFail(term) ? "" : term.sql());
  private static final Set<String> LOGIC =
      Set.of("AND", "OR", "NOT", "IN", "IS NULL", "IS NOT NULL");

  private Normalizer() {}

  public static Expr normalize(Expr expr) {
    return expr.transform(Normalizer::node);
  }

  /** The normal conditions that hold exactly when this one does. */
  static List<Expr> conjuncts(Expr condition) {
    return terms("AND", normalize(condition))
        .filter(term -> !term.equals(new Literal(Literal.Kind.BOOLEAN, "true")))
        .toList();
  }

  public static boolean isComparison(Expr expr) {
    return expr instanceof Call call && MIRRORED.containsKey(call.name());
  }

  /** The operands of an AND or an OR; any other expression is its own only term. */
  public static Stream<Expr> terms(String operator, Expr expr) {
    return expr instanceof Call call && call.name().equals(operator)
        ? call.children().stream().flatMap(child -> terms(operator, child))
        : Stream.of(expr);
  }

  private static Expr node(Expr expr) {
    if (expr instanceof Cast cast && cast.operand() instanceof Field field) {
      return field.type().equals(cast.type()) ? field : cast;
    }
    if (!(expr instanceof Call written)) {
      return expr;
    }
    Call call = new Call(SYNONYMS.getOrDefault(written.name(), written.name()), written.children());
    if (isComparison(call)) {
      return comparison(call);
    }
    return switch (call.name()) {
      case "AND", "OR" ->
          new Call(call.name(), terms(call.name(), call).sorted(GUARDS_FIRST).toList());
      case "*" -> sorted(call);
      // Between lists, + concatenates.
      case "+" -> call.nodes().allMatch(Normalizer::isArithmetic) ? sorted(call) : call;
      case "IN" ->
          new Call(
              "IN",
              Stream.concat(
                      Stream.of(call.child(0)), call.children().stream().skip(1).sorted(BY_TEXT))
                  .toList());
      case "date_trunc", "date_part" -> timePart(call);
      default -> call;
    };
  }

  private static boolean mayFail(Expr term) {
    boolean safe = isComparison(term) || (term instanceof Call call && LOGIC.contains(call.name()));
    return safe
        ? term.children().stream().anyMatch(Normalizer::mayFail)
        : !(term instanceof Field) && term.contains(Field.class);
  }

  private static Call sorted(Call call) {
    return new Call(call.name(), call.children().stream().sorted(BY_TEXT).toList());
  }

  private static boolean isArithmetic(Expr node) {
    return (node instanceof Literal literal && literal.kind() != Literal.Kind.STRING)
        || (node instanceof Field field && !field.type().endsWith("]"))
        || (node instanceof Call call && ARITHMETIC.contains(call.name()));
  }

  // A constant goes on the right.
  private static Expr comparison(Call call) {
    Comparator<Expr> order =
        Comparator.<Expr, Boolean>comparing(side -> !side.contains(Field.class))
            .thenComparing(BY_TEXT);
    return order.compare(call.child(0), call.child(1)) <= 0
        ? call
        : Call.of(requireNonNull(MIRRORED.get(call.name())), call.child(1), call.child(0));
  }

  private static Expr timePart(Call call) {
    if (call.children().size() != 2
        || !(call.child(0) instanceof Literal literal)
        || literal.kind() != Literal.Kind.STRING) {
      return call;
    }
    String unit = Names.fold(literal.text());
    String singular = unit.replaceFirst("s$", "");
    unit = PART_FUNCTIONS.containsKey(singular) ? singular : unit;
    String function = PART_FUNCTIONS.get(unit);
    return call.name().equals("date_part") && function != null
        ? Call.of(function, call.child(1))
        : Call.of(call.name(), Literal.of(unit), call.child(1));
  }
}
