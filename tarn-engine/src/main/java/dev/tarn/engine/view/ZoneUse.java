package dev.tarn.engine.view;

import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Aggregate;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.duckdb.syntax.Expr.Name;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.Oracle;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds expressions whose value may depend on the time zone. It errs towards saying that they do.
 */
final class ZoneUse {
  private final Oracle oracle;

  ZoneUse(Oracle oracle) {
    this.oracle = oracle;
  }

  /** Whether the stored states may. */
  boolean inStates(Block block) {
    return Stream.of(
            block.join().conditions(),
            block.groups().stream(),
            block.aggregateCalls().stream().flatMap(call -> call.children().stream()))
        .flatMap(Function.identity())
        .anyMatch(this::computesWithZone);
  }

  /**
   * Whether the step from states to result may, which happens in the zone of whoever reads the
   * view.
   */
  boolean inResult(Block block) {
    return block
        .resultExpressions()
        .map(expr -> asFields(expr, block))
        .anyMatch(this::computesWithZone);
  }

  private Expr asFields(Expr expr, Block block) {
    if (expr instanceof Aggregate || expr instanceof Name) {
      String type = oracle.typeOf(block.ofRows(expr).orElse(expr));
      return new Field(0, type, type);
    }
    return expr instanceof Call call && call.name().equals("GROUPING")
        ? Literal.ONE
        : expr.mapChildren(child -> asFields(child, block));
  }

  private boolean computesWithZone(Expr expr) {
    return !(expr instanceof Field)
        && expr.nodes()
            .anyMatch(
                node -> !(node instanceof Literal) && oracle.typeOf(node).contains("TIME ZONE"));
  }
}
