package dev.tarn.engine.materialized;

import dev.tarn.core.table.Names;
import dev.tarn.core.type.DataType;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckTypes;
import dev.tarn.duckdb.Rows;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Cast;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.duckdb.syntax.Expr.Name;
import dev.tarn.engine.rollup.Sequence;
import dev.tarn.engine.rollup.StateLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * The span of each key among some states. Recent changes lie close together, so conditions on these
 * spans let scans of the view and of its base skip most row groups.
 */
final class KeyBounds {
  private final StateLayout layout;
  private final List<Span> spans = new ArrayList<>();
  private final boolean empty;

  private record Span(StateLayout.Key key, String low, String high) {
    List<Expr> on(Expr value, String type) {
      return List.of(Call.of(">=", value, end(low, type)), Call.of("<=", value, end(high, type)));
    }

    private Expr end(String text, String type) {
      return isZoned(key)
          ? Call.of("make_timestamptz", Literal.of(Long.parseLong(text)))
          : new Cast(Literal.of(text), type);
    }
  }

  KeyBounds(DuckConnection connection, StateLayout layout, String states) {
    this.layout = layout;
    List<StateLayout.Key> keys =
        layout.keys().stream().filter(key -> hasUsefulOrder(key.column().type())).toList();
    StringBuilder sql = new StringBuilder("SELECT count(*) = 0");
    for (StateLayout.Key key : keys) {
      // No span holds NULL.
      sql.append(
          String.format(
              Locale.ROOT,
              ", CASE WHEN count(%1$s) = count(*) THEN [%2$s(min(%1$s))::VARCHAR, %2$s(max(%1$s))::VARCHAR] END",
              Names.quote(key.column().name()),
              isZoned(key) ? "epoch_us" : ""));
    }
    try (Rows rows = connection.query(sql + " FROM (" + states + ")")) {
      empty = !rows.next() || Objects.equals(rows.value(0), true);
      for (int i = 0; i < keys.size() && !empty; i++) {
        if (rows.value(i + 1) instanceof List<?> ends
            && ends.stream().allMatch(Objects::nonNull)
            && !ends.toString().contains("\0")) {
          spans.add(new Span(keys.get(i), ends.get(0).toString(), ends.get(1).toString()));
        }
      }
    }
  }

  // Such a time's text leaves out the seconds of its offset, and so reads back as another time.
  private static boolean isZoned(StateLayout.Key key) {
    return key.column().type().kind() == DataType.Kind.TIMESTAMPTZ;
  }

  private static boolean hasUsefulOrder(DataType type) {
    return type.isWholeNumber()
        || type.isTimestamp()
        || type.equals(DataType.DATE)
        || type.equals(DataType.STRING);
  }

  /** Whether there were no states. */
  boolean isEmpty() {
    return empty;
  }

  /** Conditions on the stored keys. */
  List<Expr> onStates() {
    return spans.stream()
        .flatMap(
            span ->
                span
                    .on(
                        new Name(List.of(span.key.column().name())),
                        DuckTypes.name(span.key.column().type()))
                    .stream())
        .toList();
  }

  /** Conditions on the base rows, for the keys that a scan can test and that cannot fail. */
  List<Expr> onRows() {
    Sequence sequence = layout.sequence();
    List<Expr> conditions = new ArrayList<>();
    for (Span span : spans) {
      Expr expr = span.key.expr();
      if (sequence != null && span.key.column().name().equals(StateLayout.RANGE)) {
        conditions.addAll(sequence.bounds(Long.parseLong(span.low), Long.parseLong(span.high)));
      } else if (expr instanceof Field || roundsATimeColumn(expr)) {
        conditions.addAll(span.on(expr, span.key.type()));
      }
    }
    return conditions;
  }

  private static boolean roundsATimeColumn(Expr expr) {
    boolean rounds =
        (expr instanceof Cast cast && cast.type().equals("DATE"))
            || (expr instanceof Call call && call.name().equals("date_trunc"));
    return rounds
        && expr.children().stream()
            .allMatch(
                child ->
                    child instanceof Literal
                        || (child instanceof Field field && field.type().startsWith("TIMESTAMP")));
  }
}
