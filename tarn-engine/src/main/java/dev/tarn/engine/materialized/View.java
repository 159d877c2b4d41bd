package dev.tarn.engine.materialized;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.syntax.SqlParser;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.BlockCatalog;
import dev.tarn.engine.block.BlockReader;
import dev.tarn.engine.block.Oracle;
import dev.tarn.engine.relation.DuckSession;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An analytical view: the table that holds it, its definition, and the plan that follows from that.
 */
public final class View {
  private final Table table;
  private final ViewDefinition definition;
  private final DuckSession duck;
  private final Oracle oracle;
  private @Nullable ViewPlan plan;

  View(Table table, DuckSession duck, Oracle oracle) {
    this.table = table;
    this.definition = ViewDefinition.of(table);
    this.duck = duck;
    this.oracle = oracle;
  }

  public TableName name() {
    return table.name();
  }

  public Table table() {
    return table;
  }

  public ViewDefinition definition() {
    return definition;
  }

  /** Empty for a view that stores its finished result. */
  public Optional<ViewPlan> plan() {
    if (plan == null && definition.layout() != null) {
      plan = replan();
    }
    return Optional.ofNullable(plan);
  }

  /** The view's rows, given what to put in FROM for its table. */
  public String read(String stored) {
    return plan()
        .map(known -> known.reading().sql(stored, definition.columns()))
        .orElseGet(() -> new ResultLayout(definition.columns()).read(stored));
  }

  private ViewPlan replan() {
    SqlParser parser = duck.parser();
    BlockCatalog catalog = definition.catalog();
    Block block =
        BlockReader.read(
            parser.tree(definition.query()).select(), definition.schema(), catalog, parser, oracle);
    ViewPlan planned =
        ViewPlan.of(
            block,
            definition.columns(),
            definition.sequenceColumn(),
            definition.stepSize(),
            catalog,
            oracle);
    if (!planned.fingerprint().equals(definition.layout())) {
      throw new TarnException(
          ErrorCode.UNSUPPORTED_FORMAT,
          "View %s was stored by a release that laid it out otherwise: drop it and create it again",
          name());
    }
    return planned;
  }
}
