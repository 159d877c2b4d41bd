package dev.tarn.engine.rollup;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.table.Names;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Cast;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.engine.block.Oracle;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An expression whose value stays the same all through each unit of time, such as {@code
 * date_trunc('day', t)} or {@code year(t)}.
 */
record TimeBucket(Expr expr, Expr time, Unit unit) {
  private static final Map<Unit, Long> MICROS =
      Map.of(Unit.MINUTE, 60_000_000L, Unit.HOUR, 3_600_000_000L, Unit.DAY, 86_400_000_000L);
  private static final Pattern FORMAT_FIELD = Pattern.compile("%-?(.)");

  /** Units from fine to coarse. */
  enum Unit {
    SECOND,
    MINUTE,
    HOUR,
    DAY,
    WEEK,
    MONTH,
    QUARTER,
    YEAR;

    /** Whether each of these lies inside one of the other. A week can span two months. */
    boolean nestsIn(Unit other) {
      return this == other || (this != WEEK && compareTo(other) < 0);
    }
  }

  /** An expression that has one value for each whole unit, or empty. */
  static Optional<TimeBucket> reading(Expr expr, Oracle oracle) {
    Unit unit = null;
    int operand = 0;
    if (expr instanceof Cast cast && cast.type().equals("DATE")) {
      unit = Unit.DAY;
    } else if (expr instanceof Call call && call.children().size() == 1) {
      unit = ofPart(call.name());
    } else if (expr instanceof Call call && call.children().size() == 2) {
      operand = call.name().equals("strftime") ? 0 : 1;
      unit = ofTwoArguments(call, oracle);
    }
    return bucket(expr, unit, operand, oracle);
  }

  /** An expression that rounds a time down to the start of a span within one unit, or empty. */
  static Optional<TimeBucket> rounding(Expr expr, Oracle oracle) {
    if (expr instanceof Call call && call.name().equals("time_bucket")) {
      long width = width(call, oracle);
      return bucket(
          expr,
          first(span -> width > 0 && span % width == 0, Unit.MINUTE, Unit.HOUR, Unit.DAY),
          1,
          oracle);
    }
    boolean rounds =
        expr instanceof Cast || (expr instanceof Call call && call.name().equals("date_trunc"));
    return rounds ? reading(expr, oracle) : Optional.empty();
  }

  /** The same expression of another time. */
  Expr of(Expr otherTime) {
    return expr.mapChildren(child -> child.equals(time) ? otherTime : child);
  }

  private static Optional<TimeBucket> bucket(
      Expr expr, @Nullable Unit unit, int operand, Oracle oracle) {
    if (unit == null || !expr.children().get(operand).contains(Field.class)) {
      return Optional.empty();
    }
    Expr time = expr.children().get(operand);
    boolean regular =
        switch (oracle.typeOf(time)) {
          case "DATE", "TIMESTAMP" -> true;
          // Where clocks change, an hour can come twice; and time_bucket keeps to UTC.
          case "TIMESTAMP WITH TIME ZONE" ->
              oracle.inUtc()
                  || (unit.compareTo(Unit.DAY) >= 0
                      && !(expr instanceof Call call && call.name().equals("time_bucket")));
          default -> false;
        };
    return regular ? Optional.of(new TimeBucket(expr, time, unit)) : Optional.empty();
  }

  private static @Nullable Unit ofPart(String function) {
    return switch (function) {
      case "year" -> Unit.YEAR;
      case "quarter" -> Unit.QUARTER;
      case "month", "monthname", "last_day" -> Unit.MONTH;
      case "week", "yearweek", "isoyear" -> Unit.WEEK;
      case "day", "dayofweek", "isodow", "dayofyear", "dayname" -> Unit.DAY;
      case "hour" -> Unit.HOUR;
      case "minute" -> Unit.MINUTE;
      default -> null;
    };
  }

  private static @Nullable Unit ofTwoArguments(Call call, Oracle oracle) {
    if (call.name().equals("date_trunc") && call.child(0) instanceof Literal unit) {
      return Stream.of(Unit.values())
          .filter(u -> Names.same(u.name(), unit.text()))
          .findAny()
          .orElse(null);
    }
    if (call.name().equals("strftime") && call.child(1) instanceof Literal format) {
      return ofFormat(format.text());
    }
    if (call.name().equals("time_bucket")) {
      long width = width(call, oracle);
      return first(span -> width > 0 && width % span == 0, Unit.DAY, Unit.HOUR, Unit.MINUTE);
    }
    return null;
  }

  private static @Nullable Unit ofFormat(String format) {
    Unit finest = Unit.YEAR;
    for (Matcher field = FORMAT_FIELD.matcher(format); field.find(); ) {
      Unit unit =
          switch (field.group(1)) {
            case "Y", "y", "%" -> Unit.YEAR;
            case "m", "b", "B" -> Unit.MONTH;
            case "d", "a", "A", "j", "u", "w", "U", "V", "W", "G" -> Unit.DAY;
            case "H", "I", "p" -> Unit.HOUR;
            case "M" -> Unit.MINUTE;
            default -> null;
          };
      if (unit == null) {
        return null;
      }
      finest = unit.compareTo(finest) < 0 ? unit : finest;
    }
    return finest;
  }

  /** The first of the units whose microseconds pass the test. */
  private static @Nullable Unit first(LongPredicate test, Unit... units) {
    return Stream.of(units)
        .filter(unit -> test.test(requireNonNull(MICROS.get(unit))))
        .findFirst()
        .orElse(null);
  }

  /**
   * The microseconds of a two-argument time_bucket's constant width, or 0. A month is whole days.
   */
  private static long width(Call call, Oracle oracle) {
    if (call.children().size() != 2 || call.child(0).contains(Field.class)) {
      return 0;
    }
    return oracle.evaluate(Call.of("epoch_us", new Cast(call.child(0), "INTERVAL")))
            instanceof Long micros
        ? micros
        : 0;
  }
}
