package dev.tarn.engine.materialized;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Form;
import dev.tarn.engine.aggregate.State;
import dev.tarn.engine.block.Join;
import dev.tarn.engine.block.Join.Input;
import dev.tarn.engine.relation.Relation.Delta;
import dev.tarn.engine.rollup.StateLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Queries that turn base rows into a view's states, with the columns of its layout. */
public final class StateQueries {
  /** 1 for the states of added rows and -1 for those of removed rows. */
  static final String SIGN = StateLayout.PREFIX + "sign";

  private final Join join;
  private final StateLayout layout;
  private final List<Expr> arguments;

  public StateQueries(ViewPlan plan) {
    this.join = plan.block().join();
    this.layout = plan.layout();
    this.arguments = layout.states().stream().map(State::argument).distinct().toList();
  }

  /** The states of the current rows that pass the conditions. */
  public Divisible ofRows(Function<TableName, String> rows, List<Expr> conditions) {
    return rows(rows, conditions).map(values -> states(values, ""));
  }

  /** As {@link #ofRows}, for just the keys that the query {@code keys} holds. */
  Divisible ofKeys(Function<TableName, String> rows, List<Expr> conditions, String keys) {
    String semiJoin = ") AS r SEMI JOIN (" + keys + ") AS k ON " + layout.sameKey("r", "k");
    return rows(rows, conditions)
        .map(values -> states("SELECT r.* FROM (" + values + semiJoin, ""));
  }

  /** One state for each key of a query that has several. */
  public String merged(String partialStates) {
    String keys = StateLayout.list(layout.keyColumns());
    return layout.states().stream()
        .map(
            state ->
                StateLayout.castTo(
                    layout.column(state), state.merge(part -> "m." + layout.column(part).name())))
        .collect(
            joining(
                ", ",
                "SELECT " + keys + ", ",
                " FROM (" + partialStates + ") AS m GROUP BY " + keys));
  }

  /** The states of some joined rows, which came if the sign is 1 and went if it is -1. */
  public record Term(int sign, Divisible query) {}

  /** What {@link #ofChanges} adds up, as queries without the sign. */
  public List<Term> termsOf(Backlog backlog) {
    return changedRows(backlog).stream()
        .map(term -> new Term(term.sign, term.query.map(values -> states(values, ""))))
        .toList();
  }

  /** The states of the rows that came and went, then {@link #SIGN}. The backlog has changes. */
  String ofChanges(Backlog backlog) {
    return states(
        changedRows(backlog).stream()
            .map(
                term ->
                    "SELECT *, " + term.sign + " AS " + SIGN + " FROM (" + term.query.sql() + ")")
            .collect(joining(" UNION ALL ")),
        ", " + SIGN);
  }

  /**
   * The inputs move from their old rows to their new ones in turn, and each move gives terms of its
   * own. So a pair of rows that both changed is counted once.
   */
  private List<Term> changedRows(Backlog backlog) {
    List<Term> terms = new ArrayList<>();
    List<Integer> order = join.joinOrder();
    for (int moving : order) {
      Input input = join.inputs().get(moving);
      Delta delta = backlog.delta(input.name());
      if (delta.changeCount() == 0) {
        continue;
      }
      IntFunction<String> others =
          other ->
              order.indexOf(other) < order.indexOf(moving)
                  ? backlog.rowsNow(join.inputs().get(other).name())
                  : backlog.rowsBefore(join.inputs().get(other).name());
      if (input.on() == null) {
        if (delta.added() > 0) {
          terms.add(term(1, moving, delta.addedRows().get(), others, List.of()));
        }
        if (delta.removed() > 0) {
          terms.add(term(-1, moving, delta.removedRows().get(), others, List.of()));
        }
      } else {
        // A change on the optional side can also take away or bring back a row of NULLs. So the
        // rows that it could match are joined again in whole, to the old side and to the new.
        List<Expr> affected = List.of(matchesChange(moving, input.on(), delta));
        terms.add(term(1, moving, backlog.rowsNow(input.name()), others, affected));
        terms.add(term(-1, moving, backlog.rowsBefore(input.name()), others, affected));
      }
    }
    return terms;
  }

  // The subquery's alias hides the joined input's, so the same conditions apply to the changes.
  private static Expr matchesChange(int input, List<Expr> on, Delta delta) {
    return Form.verbatim(
        String.format(
            Locale.ROOT,
            "EXISTS (SELECT 1 FROM ((%s) UNION ALL (%s)) AS %s%s)",
            delta.addedRows().get(),
            delta.removedRows().get(),
            Field.alias(input),
            Join.where(on)));
  }

  private Term term(
      int sign, int moving, String rows, IntFunction<String> others, List<Expr> conditions) {
    return new Term(
        sign, joined(input -> input == moving ? rows : others.apply(input), conditions));
  }

  private Divisible rows(Function<TableName, String> rows, List<Expr> conditions) {
    return joined(input -> rows.apply(join.inputs().get(input).name()), conditions);
  }

  private Divisible joined(IntFunction<String> rowsOfInput, List<Expr> conditions) {
    List<String> rows = IntStream.range(0, join.inputs().size()).mapToObj(rowsOfInput).toList();
    return new Divisible(
        values() + join.sql(rows::get, conditions),
        IntStream.range(0, rows.size())
            .filter(input -> !join.inputs().get(input).isOuter())
            .mapToObj(rows::get)
            .toList());
  }

  private String values() {
    return Stream.concat(
            layout.keys().stream().map(key -> StateLayout.castTo(key.column(), key.expr().sql())),
            arguments.stream().map(argument -> argument.sql() + " AS " + nameOf(argument)))
        .collect(joining(", ", "SELECT ", ""));
  }

  private String states(String values, String sign) {
    String keys = StateLayout.list(layout.keyColumns());
    String states =
        layout.states().stream()
            .map(
                state ->
                    StateLayout.castTo(
                        layout.column(state), state.accumulate(nameOf(state.argument()))))
            .collect(joining(", "));
    return "SELECT "
        + keys
        + ", "
        + states
        + sign
        + " FROM ("
        + values
        + ") GROUP BY "
        + keys
        + sign;
  }

  private String nameOf(Expr argument) {
    return StateLayout.PREFIX + "value" + arguments.indexOf(argument);
  }
}
