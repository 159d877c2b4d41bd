package dev.tarn.engine.rollup;

import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Cast;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Form;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.engine.aggregate.NumberType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A view's sequence column, which splits each group into ranges of {@code step} values. Range n
 * starts at n times the step; a timestamp counts in microseconds since 1970.
 */
public record Sequence(Field column, long step) {
  /** The range of the rows whose sequence value is NULL. */
  public static final long NO_RANGE = Long.MIN_VALUE;

  /** Whether a column of this type can be a sequence. */
  public static boolean accepts(String type) {
    return type.startsWith("TIMESTAMP")
        ? !type.endsWith("]")
        : NumberType.of(type).filter(NumberType::exact).isPresent();
  }

  public String labelColumn() {
    return column.name() + "_range";
  }

  public boolean isTimestamp() {
    return column.type().startsWith("TIMESTAMP");
  }

  /** SQL for a value of the column as a number. */
  public String number(String value) {
    return isTimestamp() ? "epoch_us(" + value + ")" : value;
  }

  /** The number of a row's range. */
  public Expr range() {
    String whole =
        column.type().startsWith("DECIMAL")
            ? "CAST(floor(" + column.sql() + ") AS HUGEINT)"
            : number(column.sql());
    // DuckDB's division rounds towards zero.
    return Form.verbatim(
        String.format(
            Locale.ROOT,
            "coalesce(CAST(%1$s // %2$d::BIGINT - CAST(%1$s %% %2$d::BIGINT < 0 AS INT) AS BIGINT), (%3$d)::BIGINT)",
            whole,
            step,
            NO_RANGE));
  }

  public long rangeOf(BigDecimal value) {
    BigDecimal range = value.divide(BigDecimal.valueOf(step), 0, RoundingMode.FLOOR);
    return range
        .min(BigDecimal.valueOf(Long.MAX_VALUE))
        .max(BigDecimal.valueOf(NO_RANGE + 1))
        .longValue();
  }

  /** SQL for a range's label, such as {@code 50-59}. */
  public String label(String range) {
    return String.format(
        Locale.ROOT,
        "CASE WHEN %1$s > %3$d THEN (%1$s::HUGEINT * %2$d) || '-' || (%1$s::HUGEINT * %2$d + %2$d - 1) END",
        range,
        step,
        NO_RANGE);
  }

  /**
   * Conditions on the column itself that all rows of these ranges pass. Unlike one on {@link
   * #range}, they let a scan skip row groups.
   */
  public List<Expr> bounds(long first, long last) {
    if (first == NO_RANGE) {
      return List.of();
    }
    return Stream.of(
            bound(">=", BigInteger.valueOf(first)),
            bound("<", BigInteger.valueOf(last).add(BigInteger.ONE)))
        .flatMap(Optional::stream)
        .toList();
  }

  private Optional<Expr> bound(String comparison, BigInteger range) {
    BigInteger start = range.multiply(BigInteger.valueOf(step));
    // A bound this far out excludes nothing that matters, and may not fit the column's type.
    if (start.bitLength() > 62) {
      return Optional.empty();
    }
    Expr value = Literal.of(start.longValue());
    if (isTimestamp()) {
      value =
          Call.of(
              column.type().endsWith("ZONE") ? "make_timestamptz" : "make_timestamp",
              new Cast(value, "BIGINT"));
    }
    return Optional.of(Call.of(comparison, column, value));
  }
}
