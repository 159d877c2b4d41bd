package dev.tarn.engine.view;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.engine.block.Join;
import dev.tarn.engine.materialized.Backlog;
import dev.tarn.engine.materialized.Divisible;
import dev.tarn.engine.materialized.StateQueries;
import dev.tarn.engine.materialized.ViewDefinition.RefreshMode;
import dev.tarn.engine.materialized.ViewPlan;
import dev.tarn.engine.materialized.ViewProgress;
import dev.tarn.engine.rollup.Sequence;
import dev.tarn.engine.rollup.StateLayout;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** During one refresh, which ranges of a view's sequence column to redo, and which stay missed. */
final class SequenceProgress {
  // Beyond this, remembering what was missed costs more than starting afresh.
  private static final int MAX_LISTED_RANGES = 10_000;

  private final DuckConnection connection;
  private final RefreshWork work;
  private final ViewPlan plan;
  private final Sequence sequence;
  private @Nullable BigDecimal highest;
  private List<Long> missed;

  SequenceProgress(
      DuckConnection connection,
      RefreshWork work,
      ViewPlan plan,
      Sequence sequence,
      Optional<ViewProgress> last) {
    this.connection = connection;
    this.work = work;
    this.plan = plan;
    this.sequence = sequence;
    this.highest = last.flatMap(ViewProgress::maxSequenceValue).orElse(null);
    this.missed = last.map(ViewProgress::missedRanges).orElse(List.of());
  }

  Sequence sequence() {
    return sequence;
  }

  @Nullable String highest() {
    return highest == null ? null : highest.toPlainString();
  }

  List<Long> missed() {
    return missed;
  }

  void startAfresh() {
    highest = null;
    missed = List.of();
  }

  /**
   * Changes outside the result are remembered as missed. Throws {@link NotUnderstood} if they are
   * too many.
   */
  RangeSet choose(RefreshRequest request, RefreshMode mode, Backlog backlog) {
    SortedSet<Long> changed = changedRanges(backlog);
    changed.addAll(missed);
    RangeSet redone;
    if (request.isBounded()) {
      redone =
          RangeSet.between(
              rangeOf(request.from(), Sequence.NO_RANGE), rangeOf(request.to(), Long.MAX_VALUE));
      if (redone.first() > redone.last()) {
        throw new TarnException(
            ErrorCode.INVALID_QUERY, "FROM %s is after TO %s", request.from(), request.to());
      }
    } else if (mode == RefreshMode.SEQUENCE) {
      redone =
          RangeSet.between(
              highest == null ? Sequence.NO_RANGE : sequence.rangeOf(highest), Long.MAX_VALUE);
    } else {
      redone = RangeSet.of(changed);
    }
    missed = changed.stream().filter(range -> !redone.contains(range)).toList();
    if (missed.size() + redone.others().size() > MAX_LISTED_RANGES) {
      throw new NotUnderstood("more than " + MAX_LISTED_RANGES + " scattered ranges have changed");
    }
    return redone;
  }

  /** Takes note of the highest value among the base's rows that pass the conditions. */
  void see(Function<TableName, String> baseRows, List<Expr> conditions) {
    int source = sequence.column().source();
    String rows = baseRows.apply(plan.inputs().get(source).name());
    String sql =
        String.format(
            Locale.ROOT,
            "SELECT max(%s) FROM (%s) AS %s%s",
            sequence.number(sequence.column().sql()),
            rows,
            Expr.Field.alias(source),
            Join.where(conditions));
    for (Object found : work.values(List.of(new Divisible(sql, List.of(rows))))) {
      BigDecimal value = new BigDecimal(found.toString());
      highest = highest == null ? value : highest.max(value);
    }
  }

  private SortedSet<Long> changedRanges(Backlog backlog) {
    String distinct = "SELECT DISTINCT " + StateLayout.RANGE + " FROM (";
    List<Divisible> queries =
        new StateQueries(plan)
            .termsOf(backlog).stream()
                .map(term -> term.query().map(states -> distinct + states + ")"))
                .toList();
    return work.values(queries).stream()
        .map(Long.class::cast)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** A timestamp column takes a timestamp, or its microseconds as a number. */
  private long rangeOf(@Nullable String bound, long open) {
    if (bound == null) {
      return open;
    }
    Object value = connection.value("SELECT " + bound);
    if (!(value instanceof Number)) {
      String type = sequence.isTimestamp() ? sequence.column().type() : "DECIMAL(38,9)";
      value =
          connection.value("SELECT " + sequence.number("TRY_CAST(" + bound + " AS " + type + ")"));
    }
    if (!(value instanceof Number number) || !Double.isFinite(number.doubleValue())) {
      throw new TarnException(
          ErrorCode.INVALID_QUERY,
          "%s is not a value of sequence column %s",
          bound,
          sequence.column().name());
    }
    return sequence.rangeOf(new BigDecimal(number.toString()));
  }
}
