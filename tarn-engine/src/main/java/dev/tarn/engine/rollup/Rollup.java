package dev.tarn.engine.rollup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Names;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Aggregate;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Cast;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Form;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.engine.aggregate.Measure;
import dev.tarn.engine.aggregate.NumberType;
import dev.tarn.engine.aggregate.State;
import dev.tarn.engine.aggregate.State.Kind;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.Join;
import dev.tarn.engine.block.Join.Input;
import dev.tarn.engine.block.Oracle;
import dev.tarn.engine.block.Wording;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A block's result, computed from a view's states in place of the base rows. Reading a view is the
 * roll-up of its own query.
 */
public final class Rollup {
  private static final String VIEW = "v";
  private static final String TIMES = VIEW + "." + StateLayout.COUNT;

  private final Block block;
  private final StateLayout layout;
  private final Oracle oracle;
  private final KeyMatcher keys;
  private final Map<String, String> partialNames = new LinkedHashMap<>();
  private final Map<Aggregate, Expr> finished = new HashMap<>();
  private final Set<State> statesRead = new HashSet<>();
  private final List<Expr> groups;
  private final String joinsAndFilter;

  /**
   * Throws {@link NotUnderstood} if the view does not hold enough.
   *
   * @param block its first inputs are the view's, in the same order; the others are joined to the
   *     view
   * @param residual the block's predicates that the view has not applied
   */
  public Rollup(
      Block block, int viewInputs, List<Expr> residual, StateLayout layout, Oracle oracle) {
    this.block = block;
    this.layout = layout;
    this.oracle = oracle;
    this.keys = new KeyMatcher(layout, viewInputs, VIEW, oracle);
    this.groups = block.groups().stream().map(keys::require).toList();
    block.aggregateCalls().forEach(call -> finished.put(call, Form.verbatim(finish(call))));

    StringBuilder joins = new StringBuilder();
    for (int index : block.join().joinOrder()) {
      Input input = block.join().inputs().get(index);
      if (index >= viewInputs) {
        List<Expr> on = input.on() == null ? null : input.on().stream().map(keys::require).toList();
        joins.append(Join.joinClause(on, input.name().quoted() + " AS " + Field.alias(index)));
      }
    }
    this.joinsAndFilter = joins + Join.where(residual.stream().map(keys::require).toList());
  }

  /** Whether the result depends on a state that a removal can leave unknown. */
  public boolean readsFragileState() {
    return statesRead.stream().anyMatch(state -> !state.retracts());
  }

  /** The query, given what to put in FROM for the view's states and a name for each output. */
  public String sql(String states, List<ResultColumn> outputs) {
    List<String> inner = new ArrayList<>();
    for (int i = 0; i < groups.size(); i++) {
      inner.add(groups.get(i).sql() + " AS " + Block.group(i).sql());
    }
    partialNames.forEach((partial, name) -> inner.add(partial + " AS " + name));
    // Without grouping, a stored row stands for as many equal rows as its count says.
    inner.add((block.aggregates() ? "1" : "unnest(range(" + TIMES + "))") + " AS _tarn_copy");

    StringBuilder sql = new StringBuilder("SELECT ");
    if (block.distinctOn() != null) {
      sql.append(
          block.distinctOn().isEmpty()
              ? "DISTINCT "
              : "DISTINCT ON (" + list(block.distinctOn()) + ") ");
    }
    sql.append(
        IntStream.range(0, outputs.size())
            .mapToObj(
                i -> print(block.outputs().get(i)) + " AS " + Names.quote(outputs.get(i).name()))
            .collect(joining(", ")));
    sql.append(" FROM (SELECT ").append(String.join(", ", inner));
    sql.append(" FROM ")
        .append(states)
        .append(" AS " + VIEW)
        .append(joinsAndFilter)
        .append(") AS _tarn_rows");
    if (block.aggregates()) {
      sql.append(
          block.groupingSets().stream()
              .map(set -> "(" + list(set.stream().<Expr>map(Block::group).toList()) + ")")
              .collect(joining(", ", " GROUP BY GROUPING SETS (", ")")));
    }
    clause(sql, " HAVING ", block.having());
    clause(sql, " QUALIFY ", block.qualify());
    if (!block.order().isEmpty()) {
      sql.append(
          block.order().stream()
              .map(key -> print(key.expr()) + key.direction())
              .collect(joining(", ", " ORDER BY ", "")));
    }
    clause(sql, " LIMIT ", block.limit());
    clause(sql, " OFFSET ", block.offset());
    return sql.toString();
  }

  private void clause(StringBuilder sql, String keyword, @Nullable Expr expr) {
    if (expr != null) {
      sql.append(keyword).append(print(expr));
    }
  }

  private String list(List<Expr> exprs) {
    return exprs.stream().map(this::print).collect(joining(", "));
  }

  private String print(Expr result) {
    return result
        .transform(
            node -> node instanceof Aggregate call ? requireNonNull(finished.get(call)) : node)
        .sql();
  }

  private String finish(Aggregate call) {
    Measure measure = Measure.of(call, oracle);
    if (measure instanceof Measure.Distinct distinct) {
      return distinct.finish(named(keys.require(distinct.argument()).sql()));
    }
    return ((Measure.Merged) measure)
        .finish(
            state -> {
              String partial = partial(state);
              if (partial == null) {
                throw new NotUnderstood("it does not hold " + Wording.of(call));
              }
              return named(partial);
            });
  }

  private String named(String partial) {
    return partialNames.computeIfAbsent(partial, unused -> "_tarn_p" + partialNames.size());
  }

  /** SQL for the state of the base rows behind one stored row, or null if it cannot be known. */
  private @Nullable String partial(State state) {
    Expr constant = keys.find(state.argument());
    // Where both would do, the keys are better: no removal can make them unknown.
    if (layout.states().contains(state) && (constant == null || state.retracts())) {
      statesRead.add(state);
      return "CAST(" + VIEW + "." + layout.column(state).name() + " AS " + state.valueType() + ")";
    }
    if (constant != null) {
      return state.repeated(constant.sql(), TIMES);
    }
    return state.argument() instanceof Call choice && choice.name().equals("CASE")
        ? byBranch(state, choice)
        : null;
  }

  /** When the keys decide a CASE, all rows behind a stored row take the same branch. */
  private @Nullable String byBranch(State whole, Call choice) {
    List<Expr> parts = new ArrayList<>();
    for (int i = 0; i < choice.children().size(); i++) {
      boolean isCondition = i % 2 == 0 && i + 1 < choice.children().size();
      Expr part = isCondition ? keys.find(choice.child(i)) : branch(whole, choice.child(i));
      if (part == null) {
        return null;
      }
      parts.add(part);
    }
    return new Call("CASE", parts).sql();
  }

  private @Nullable Expr branch(State whole, Expr value) {
    String partial;
    if (whole.kind() == Kind.COUNT) {
      partial = partial(State.count(value));
    } else if (keys.find(value) != null) {
      partial = partial(new State(whole.kind(), new Cast(value, whole.type()), whole.type()));
    } else {
      String type = oracle.typeOf(value);
      partial =
          keepsValues(type, whole.type()) ? partial(new State(whole.kind(), value, type)) : null;
    }
    return partial == null ? null : new Cast(Form.verbatim(partial), whole.valueType());
  }

  private static boolean keepsValues(String from, String to) {
    Optional<NumberType> source = NumberType.of(from).filter(NumberType::exact);
    Optional<NumberType> target = NumberType.of(to).filter(NumberType::exact);
    return from.equals(to)
        || (source.isPresent()
            && target.isPresent()
            && source.get().scale() <= target.get().scale());
  }
}
