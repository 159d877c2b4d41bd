package dev.tarn.engine.view;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Aggregate;
import dev.tarn.engine.aggregate.Measure;
import dev.tarn.engine.aggregate.State;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.Oracle;
import dev.tarn.engine.block.Wording;
import dev.tarn.engine.materialized.ViewPlan;
import dev.tarn.engine.rollup.StateLayout;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Tells other engines how to read a view's table, which holds partial states. Tarn itself never
 * reads these properties.
 */
final class OutsideReading {
  private static final String COLUMNS = "tarn.view.columns";
  private static final String SQL = "tarn.view.sql.";

  private final ViewPlan plan;
  private final StateLayout layout;
  private final Oracle oracle;
  private final Dialect dialect;

  private enum Dialect {
    SPARK("`", " LATERAL VIEW explode(sequence(1, %s)) copies AS _tarn_copy"),
    TRINO("\"", " CROSS JOIN UNNEST(sequence(1, %s)) AS copies (_tarn_copy)");

    private final String mark;
    private final String repeat;

    Dialect(String mark, String repeat) {
      this.mark = mark;
      this.repeat = repeat;
    }

    String quote(String name) {
      return mark + name.replace(mark, mark + mark) + mark;
    }
  }

  private OutsideReading(ViewPlan plan, Oracle oracle, Dialect dialect) {
    this.plan = plan;
    this.layout = plan.layout();
    this.oracle = oracle;
    this.dialect = dialect;
  }

  /** What each column holds and, where plain SQL gives just the view's rows, that SQL. */
  static Map<String, String> properties(
      TableName view, ViewPlan plan, List<ResultColumn> outputs, Oracle oracle) {
    Map<String, String> properties = new HashMap<>();
    properties.put(COLUMNS, meanings(plan.layout()));
    for (Dialect dialect : Dialect.values()) {
      new OutsideReading(plan, oracle, dialect)
          .query(view, outputs)
          .ifPresent(sql -> properties.put(SQL + Names.fold(dialect.name()), sql));
    }
    return properties;
  }

  private static String meanings(StateLayout layout) {
    Function<State, String> meaning =
        state ->
            state.equals(State.ROWS)
                ? "count(*)"
                : Names.fold(state.kind().name()) + "(" + Wording.of(state.argument()) + ")";
    return Stream.concat(
            layout.keys().stream().map(key -> key.column().name() + " = " + Wording.of(key.expr())),
            layout.states().stream()
                .map(state -> layout.column(state).name() + " = " + meaning.apply(state)))
        .collect(joining("; "));
  }

  private Optional<String> query(TableName view, List<ResultColumn> outputs) {
    Block block = plan.block();
    if (!block.keepsGroupsApart() || block.having() != null || block.qualify() != null) {
      return Optional.empty();
    }
    Set<String> groups = new LinkedHashSet<>();
    block.groups().forEach(group -> groups.add(key(group).orElseThrow()));
    StringJoiner select = new StringJoiner(", ", "SELECT ", " FROM ");
    for (int i = 0; i < outputs.size(); i++) {
      Optional<String> key = plan.output(i).flatMap(this::key);
      key.ifPresent(groups::add);
      Optional<String> value =
          block.outputs().get(i) instanceof Aggregate call ? finish(Measure.of(call, oracle)) : key;
      if (value.isEmpty()) {
        return Optional.empty();
      }
      select.add(value.get() + " AS " + dialect.quote(outputs.get(i).name()));
    }
    String from = select + dialect.quote(view.schema()) + "." + dialect.quote(view.name()) + " v";
    if (!block.aggregates()) {
      return Optional.of(from + String.format(Locale.ROOT, dialect.repeat, column(State.ROWS)));
    }
    return Optional.of(groups.isEmpty() ? from : from + " GROUP BY " + String.join(", ", groups));
  }

  /** Empty for a variance, which plain SQL cannot merge without losing its digits. */
  private Optional<String> finish(Measure measure) {
    if (measure instanceof Measure.Distinct distinct) {
      return key(distinct.argument())
          .map(key -> distinct.function().equals("avg") ? "CAST(" + key + " AS DOUBLE)" : key)
          .map(distinct::finish);
    }
    Measure.Merged merged = (Measure.Merged) measure;
    String state = column(merged.state());
    Supplier<String> count = () -> "sum(" + column(State.count(merged.state().argument())) + ")";
    return Optional.ofNullable(
        switch (merged.function()) {
          case "count" -> "coalesce(sum(" + state + "), 0)";
          case "sum", "count_if" -> "sum(" + state + ")";
          case "min", "max" -> merged.function() + "(" + state + ")";
          case "avg" -> "CAST(sum(" + state + ") AS DOUBLE) / nullif(" + count.get() + ", 0)";
          case "bool_or" -> "sum(" + state + ") > 0";
          case "bool_and" -> "sum(" + state + ") = " + count.get();
          default -> null;
        });
  }

  private Optional<String> key(Expr expr) {
    return Optional.ofNullable(layout.key(expr))
        .map(key -> "v." + dialect.quote(key.column().name()));
  }

  private String column(State state) {
    return "v." + dialect.quote(layout.column(state).name());
  }
}
