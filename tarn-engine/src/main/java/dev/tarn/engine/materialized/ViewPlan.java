package dev.tarn.engine.materialized;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Subquery;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.engine.aggregate.State;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.BlockCatalog;
import dev.tarn.engine.block.Equalities;
import dev.tarn.engine.block.Join;
import dev.tarn.engine.block.Join.Input;
import dev.tarn.engine.block.Normalizer;
import dev.tarn.engine.block.Oracle;
import dev.tarn.engine.rollup.Rollup;
import dev.tarn.engine.rollup.Sequence;
import dev.tarn.engine.rollup.StateLayout;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a view's query is kept as states.
 *
 * @param block the query, with one column standing for each set of equal ones
 * @param reading computes the query's result from the states
 */
public record ViewPlan(Block block, Equalities equalities, StateLayout layout, Rollup reading) {
  /** Throws {@link NotUnderstood} for a query that cannot be kept as states. */
  public static ViewPlan of(
      Block written,
      List<ResultColumn> outputs,
      @Nullable String sequenceColumn,
      long step,
      BlockCatalog catalog,
      Oracle oracle) {
    if (written.expressions().anyMatch(expr -> expr.contains(Subquery.class))) {
      throw new NotUnderstood("it has a subquery in an expression");
    }
    Equalities equalities = new Equalities(written.join());
    Join join =
        new Join(
            written.join().inputs().stream()
                .map(input -> input.mapConditions(equalities::canonical))
                .toList(),
            written.join().predicates().stream()
                .map(
                    predicate ->
                        equalities.links(predicate) ? predicate : equalities.canonical(predicate))
                .toList());
    Block block = written.over(join, equalities::canonical);
    Sequence sequence =
        sequenceColumn == null ? null : new Sequence(field(join, sequenceColumn, catalog), step);
    StateLayout layout = new StateLayout(block, outputs, sequence, oracle);
    return new ViewPlan(
        block,
        equalities,
        layout,
        new Rollup(block, join.inputs().size(), List.of(), layout, oracle));
  }

  private static Field field(Join join, String name, BlockCatalog catalog) {
    for (int source : join.joinOrder()) {
      for (ResultColumn column : catalog.columns(join.inputs().get(source).name()).orElseThrow()) {
        if (Names.same(column.name(), name)) {
          return new Field(source, column.name(), column.type());
        }
      }
    }
    throw new NotUnderstood("its rows do not come from the table that has " + name);
  }

  public List<Input> inputs() {
    return block.join().inputs();
  }

  /** A table that only an unused CTE names is not read. */
  public boolean reads(TableName base) {
    return inputs().stream().anyMatch(input -> input.name().equals(base));
  }

  /** An output in terms of the base rows, or empty if it is not the same all through a group. */
  public Optional<Expr> output(int index) {
    return block.ofRows(block.outputs().get(index)).map(Normalizer::normalize);
  }

  /** Every column that the view reads. */
  public Stream<Field> fields() {
    Sequence sequence = layout.sequence();
    return Stream.concat(
        block.expressions().flatMap(expr -> expr.nodes(Field.class)),
        sequence == null ? Stream.empty() : Stream.of(sequence.column()));
  }

  /** Says what each stored column holds, so that a release which would plan otherwise can tell. */
  public String fingerprint() {
    return Stream.concat(
            layout.keys().stream().map(key -> key.column().name() + " = " + key.expr().sql()),
            layout.states().stream()
                .map(state -> layout.column(state).name() + " = " + state.argument().sql()))
        .collect(joining("; "));
  }

  /**
   * Whether reading a group again always gives the very same row, so that another view can retract
   * it.
   */
  public boolean isRepeatable() {
    Set<Expr> groups = Set.copyOf(block.groups());
    boolean merges =
        layout.sequence() != null
            || block.aggregateCalls().stream()
                .anyMatch(call -> call.distinct() && !groups.contains(call.argument()));
    return block.keepsGroupsApart()
        && !(merges && layout.states().stream().anyMatch(State::rounds));
  }
}
