package dev.tarn.engine.view;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Ddl;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.Wording;
import dev.tarn.engine.materialized.ViewPlan;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The outputs that identify a row of a view.
 *
 * @param outputs their positions
 * @param proven false where only the data can show that they do
 */
record ViewKey(List<Integer> outputs, boolean proven) {
  /** The declared key after checking it, or else the grouping columns or the base table's key. */
  static ViewKey of(
      ViewSpec spec,
      List<ResultColumn> columns,
      @Nullable ViewPlan plan,
      Function<TableName, List<String>> baseKeys) {
    List<Integer> declared =
        spec.primaryKey().stream()
            .map(name -> position(spec, columns, name, "PRIMARY KEY"))
            .toList();
    if (Set.copyOf(declared).size() < declared.size()) {
      throw spec.refusal("PRIMARY KEY names a column twice");
    }
    if (plan == null) {
      // Without a declared key the rows' numbers identify them, so any column can partition them.
      Stream<String> partitioning =
          Stream.concat(
              spec.hashLevels().stream().flatMap(level -> level.columns().stream()),
              Stream.ofNullable(spec.rangeColumns()).flatMap(List::stream));
      return declared.isEmpty()
          ? new ViewKey(
              partitioning
                  .map(name -> position(spec, columns, name, "PARTITION BY"))
                  .distinct()
                  .toList(),
              true)
          : new ViewKey(declared, false);
    }
    Block block = plan.block();
    Rows rows = new Rows(plan, baseKeys);
    if (declared.isEmpty()) {
      Predicate<Expr> identifying = block.aggregates() ? block.groups()::contains : rows::isBaseKey;
      return new ViewKey(
          IntStream.range(0, columns.size())
              .filter(i -> plan.output(i).filter(identifying).isPresent())
              .boxed()
              .toList(),
          true);
    }
    Set<Expr> known = new HashSet<>();
    for (int output : declared) {
      known.add(
          plan.output(output)
              .filter(expr -> plan.layout().key(expr) != null)
              .orElseThrow(
                  () ->
                      spec.refusal(
                          "key column "
                              + columns.get(output).name()
                              + " must be a grouping column, not an aggregate or a constant")));
    }
    return new ViewKey(declared, rows.identifiedBy(known, spec, columns));
  }

  static int position(ViewSpec spec, List<ResultColumn> columns, String name, String clause) {
    return IntStream.range(0, columns.size())
        .filter(i -> Names.same(columns.get(i).name(), name))
        .findFirst()
        .orElseThrow(
            () ->
                spec.refusal(
                    clause
                        + " names "
                        + name
                        + ", which the query does not select: its columns are "
                        + columns.stream().map(ResultColumn::name).collect(joining(", "))));
  }

  /** What determines what among a plan's rows. */
  private record Rows(ViewPlan plan, Function<TableName, List<String>> baseKeys) {
    boolean isBaseKey(Expr expr) {
      return expr instanceof Field field
          && keyOf(field.source()).stream().anyMatch(name -> Names.same(name, field.name()));
    }

    boolean identifiedBy(Set<Expr> known, ViewSpec spec, List<ResultColumn> columns) {
      Set<Integer> fixed = fixedInputs(known);
      Block block = plan.block();
      if (block.aggregates()) {
        for (Expr group : block.groups()) {
          if (!determined(group, known, fixed)) {
            throw spec.refusal(
                "PRIMARY KEY does not identify a row: add "
                    + nameOf(group, columns)
                    + ", which the query groups by");
          }
        }
        return true;
      }
      if (fixed.size() == plan.inputs().size()) {
        return true;
      }
      if (plan.inputs().size() == 1 && !keyOf(0).isEmpty()) {
        throw spec.refusal(
            "PRIMARY KEY does not identify a row: use the base table's key, "
                + Ddl.names(keyOf(0)));
      }
      return false;
    }

    /** The inputs of which the known values pick out one row, following joins from key to key. */
    private Set<Integer> fixedInputs(Set<Expr> known) {
      Set<Integer> fixed = new HashSet<>();
      for (int round = 0; round < plan.inputs().size(); round++) {
        for (int input = 0; input < plan.inputs().size(); input++) {
          int source = input;
          if (!keyOf(input).isEmpty()
              && keyOf(input).stream().allMatch(column -> isKnown(source, column, known, fixed))) {
            fixed.add(input);
          }
        }
      }
      return fixed;
    }

    private boolean isKnown(int source, String column, Set<Expr> known, Set<Integer> fixed) {
      Predicate<Expr> isColumn =
          expr ->
              expr instanceof Field field
                  && field.source() == source
                  && Names.same(field.name(), column);
      List<Expr> on = plan.inputs().get(source).on();
      return known.stream().anyMatch(isColumn)
          || Stream.concat(
                  plan.block().join().predicates().stream(),
                  on == null ? Stream.empty() : on.stream())
              .filter(condition -> condition instanceof Call call && call.name().equals("="))
              .map(Expr::children)
              .anyMatch(
                  sides ->
                      IntStream.range(0, 2)
                          .anyMatch(
                              i ->
                                  isColumn.test(sides.get(i))
                                      && determined(sides.get(1 - i), known, fixed)));
    }

    private static boolean determined(Expr expr, Set<Expr> known, Set<Integer> fixed) {
      if (known.contains(expr)) {
        return true;
      }
      return expr instanceof Field field
          ? fixed.contains(field.source())
          : expr.children().stream().allMatch(child -> determined(child, known, fixed));
    }

    private String nameOf(Expr group, List<ResultColumn> columns) {
      return IntStream.range(0, columns.size())
          .filter(i -> plan.output(i).equals(Optional.of(group)))
          .mapToObj(i -> columns.get(i).name())
          .findFirst()
          .orElseGet(() -> Wording.of(group));
    }

    private List<String> keyOf(int input) {
      return baseKeys.apply(plan.inputs().get(input).name());
    }
  }
}
