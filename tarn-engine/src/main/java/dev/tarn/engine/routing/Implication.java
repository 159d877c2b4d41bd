package dev.tarn.engine.routing;

import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Cast;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.duckdb.syntax.Expr.Subquery;
import dev.tarn.engine.aggregate.NumberType;
import dev.tarn.engine.block.Normalizer;
import dev.tarn.engine.block.Oracle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Proves that rows which pass some conditions pass another. False only means that no proof was
 * found.
 */
final class Implication {
  private final Oracle oracle;

  Implication(Oracle oracle) {
    this.oracle = oracle;
  }

  boolean follows(Expr wanted, List<Expr> known) {
    return known.contains(wanted) || follows(wanted, new Call("AND", known));
  }

  private boolean follows(Expr wanted, Expr known) {
    if (wanted.equals(known)) {
      return true;
    }
    if (is(wanted, "AND")) {
      return wanted.children().stream().allMatch(term -> follows(term, known));
    }
    if (is(known, "OR")) {
      return known.children().stream().allMatch(term -> follows(wanted, term));
    }
    if (is(known, "AND") && known.children().stream().anyMatch(term -> follows(wanted, term))) {
      return true;
    }
    if (is(wanted, "OR")) {
      return wanted.children().stream().anyMatch(term -> follows(term, known));
    }
    return wanted instanceof Call goal && known instanceof Call fact && bySubject(goal, fact);
  }

  private boolean bySubject(Call wanted, Call known) {
    if (!testsConstants(known)
        || wanted.children().isEmpty()
        || !wanted.child(0).equals(known.child(0))) {
      return false;
    }
    if (wanted.name().equals("IS NOT NULL")) {
      return true;
    }
    if (!testsConstants(wanted)) {
      return false;
    }
    // A list of values must all pass. Of a range only the end must, if both open the same way.
    boolean listed = is(known, "=") || is(known, "IN");
    boolean sameWay =
        isBound(known) && isBound(wanted) && known.name().charAt(0) == wanted.name().charAt(0);
    String test = sameWay && known.name().length() == 1 ? known.name() + "=" : wanted.name();
    return (listed || sameWay)
        && known.children().stream()
            .skip(1)
            .allMatch(value -> passes(value, new Call(test, wanted.children())));
  }

  private boolean passes(Expr value, Call test) {
    String type = oracle.typeOf(test.child(0));
    if (!Stream.concat(Stream.of(value), test.children().stream().skip(1))
        .allMatch(constant -> comparesExactly(type, constant))) {
      return false;
    }
    List<Expr> operands = new ArrayList<>(test.children());
    operands.set(0, new Cast(value, type));
    Expr check =
        Call.of("AND", Call.of("=", operands.get(0), value), new Call(test.name(), operands));
    return Objects.equals(oracle.evaluate(check), true);
  }

  // Not so where the comparison converts the subject with a loss: as numbers, '5' and '05' are
  // equal.
  private boolean comparesExactly(String type, Expr constant) {
    if (constant instanceof Literal literal && literal.kind() == Literal.Kind.STRING) {
      return true;
    }
    String other = oracle.typeOf(constant);
    return other.equals(type)
        || (other.equals("DATE") && type.startsWith("TIMESTAMP"))
        || (isExactNumber(other) && (isExactNumber(type) || type.equals("DOUBLE")));
  }

  private static boolean isExactNumber(String type) {
    return NumberType.of(type).filter(NumberType::exact).isPresent();
  }

  private static boolean testsConstants(Call call) {
    return (Normalizer.isComparison(call) || is(call, "IN"))
        && call.children().stream()
            .skip(1)
            .noneMatch(value -> value.contains(Field.class) || value.contains(Subquery.class));
  }

  private static boolean isBound(Call call) {
    return Set.of("<", "<=", ">", ">=").contains(call.name());
  }

  private static boolean is(Expr expr, String operator) {
    return expr instanceof Call call && call.name().equals(operator);
  }
}
