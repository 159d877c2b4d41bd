package dev.tarn.engine.block;

import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Field;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

/**
 * Columns that a join's conditions make interchangeable, such as the two sides of a foreign key.
 */
public final class Equalities {
  private static final Comparator<Field> FIRST =
      Comparator.comparingInt(Field::source).thenComparing(Field::name);

  private final Join join;
  private final Map<Field, Field> equalTo = new HashMap<>();

  public Equalities(Join join) {
    this.join = join;
    for (Expr predicate : join.predicates()) {
      if (links(predicate)) {
        Field left = representative((Field) predicate.children().get(0));
        Field right = representative((Field) predicate.children().get(1));
        if (FIRST.compare(left, right) < 0) {
          equalTo.put(right, left);
        } else if (!left.equals(right)) {
          equalTo.put(left, right);
        }
      }
    }
  }

  /** Whether a condition equates two different columns that then hold the very same value. */
  public boolean links(Expr predicate) {
    return predicate instanceof Call call
        && call.name().equals("=")
        && call.child(0) instanceof Field left
        && call.child(1) instanceof Field right
        && !left.equals(right)
        && left.type().equals(right.type())
        // -0.0 equals 0.0, yet prints otherwise.
        && !left.type().startsWith("FLOAT")
        && !left.type().startsWith("DOUBLE")
        && isInner(left)
        && isInner(right);
  }

  /** The normal expression, with one column standing for each set of equal ones. */
  public Expr canonical(Expr expr) {
    return equalTo.isEmpty()
        ? expr
        : Normalizer.normalize(
            expr.transform(node -> node instanceof Field field ? representative(field) : node));
  }

  /** Whether these equalities include the one that a linking condition states. */
  public boolean imply(Expr link) {
    return canonical(link.children().get(0)).equals(canonical(link.children().get(1)));
  }

  private boolean isInner(Field field) {
    return field.source() < join.inputs().size() && !join.inputs().get(field.source()).isOuter();
  }

  private Field representative(Field field) {
    Field next = equalTo.get(field);
    return next == null ? field : representative(next);
  }
}
