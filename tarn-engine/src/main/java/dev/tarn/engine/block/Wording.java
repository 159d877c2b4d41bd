package dev.tarn.engine.block;

import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Form;

/** Expressions as people would write them, for messages and advice. */
public final class Wording {
  private Wording() {}

  /** Without table aliases or needless quotes. Only for reading: it may not parse back. */
  public static String of(Expr expr) {
    return bare(
        expr.transform(node -> node instanceof Field field ? Form.verbatim(field.name()) : node));
  }

  /** The SQL without the parentheses around its outermost operator. */
  public static String bare(Expr expr) {
    String sql = expr.sql();
    return expr instanceof Call && sql.startsWith("(") ? sql.substring(1, sql.length() - 1) : sql;
  }
}
