package dev.tarn.engine.routing;

import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.Join.Input;
import dev.tarn.engine.materialized.ViewDefinition;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The columns that a block names. Most views lack one, which is far quicker to see than a match.
 */
final class NeededColumns {
  private final Map<TableName, Set<String>> byTable = new HashMap<>();

  NeededColumns(Block block) {
    List<TableName> tables = block.join().inputs().stream().map(Input::name).toList();
    block
        .expressions()
        .flatMap(expr -> expr.nodes(Field.class))
        .forEach(
            field ->
                byTable
                    .computeIfAbsent(tables.get(field.source()), unused -> new HashSet<>())
                    .add(field.name()));
    // Of a table that is joined twice, one copy may be joined to the view.
    byTable.keySet().removeIf(table -> Collections.frequency(tables, table) > 1);
  }

  /** Whether the view reads them all, in the tables that it reads at all. */
  boolean areReadBy(ViewDefinition view) {
    for (ViewDefinition.Base base : view.bases()) {
      for (String column : byTable.getOrDefault(base.tableName(), Set.of())) {
        if (!base.uses(column)) {
          return false;
        }
      }
    }
    return true;
  }
}
