package dev.tarn.ingest.expression;

import org.jspecify.annotations.Nullable;

/** The {@code math:} functions. A whole number stays one. */
public final class MathFunctions {
  private MathFunctions() {}

  public static Number abs(Object value) {
    return value instanceof Long whole
        ? (Number) Math.absExact(whole)
        : (Number) Math.abs(number(value));
  }

  public static double ceil(Object value) {
    return Math.ceil(number(value));
  }

  public static double floor(Object value) {
    return Math.floor(number(value));
  }

  public static long round(Object value) {
    return value instanceof Long whole ? whole : Math.round(number(value));
  }

  public static Object min(Object left, Object right) {
    return isLess(left, right) ? left : right;
  }

  public static Object max(Object left, Object right) {
    return isLess(left, right) ? right : left;
  }

  private static boolean isLess(Object left, Object right) {
    return (left instanceof Long first && right instanceof Long second)
        ? first < second
        : number(left) < number(right);
  }

  private static double number(@Nullable Object value) {
    return value instanceof Number number
        ? number.doubleValue()
        : Double.parseDouble(String.valueOf(value));
  }
}
