package dev.tarn.kudu;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Store;
import dev.tarn.core.table.DefinitionRules;
import dev.tarn.core.table.Derivation;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.TestWarehouse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * A warehouse that puts every view and every table with a key in a real cluster, whatever their DDL
 * says. Log tables, and those PARTITIONED BY, stay in the embedded store beside them.
 */
final class AllInKudu extends TestWarehouse {
  private static final Set<String> LACKING = Set.of("embedded-store", "widening");

  AllInKudu(Path folder, String tablePrefix) {
    super(
        folder,
        embedded ->
            Intercept.of(
                Store.class,
                TestCluster.around(embedded, folder, Map.of("kudu.table-prefix", tablePrefix)),
                (method, arguments, proceed) -> {
                  if (arguments.length == 2 && arguments[1] instanceof TableDefinition table) {
                    arguments[1] = inKudu(table);
                  }
                  return proceed.call();
                }));
  }

  @Override
  public boolean lacks(String feature) {
    return LACKING.contains(feature);
  }

  private static TableDefinition inKudu(TableDefinition table) {
    if (!table.schema().hasPrimaryKey() || !table.partitioning().fields().isEmpty()) {
      return table;
    }
    Map<String, String> properties = new HashMap<>(table.properties());
    TableDefinition moved =
        new TableDefinition(table.schema(), table.partitioning(), Storage.KUDU, properties);
    try {
      DefinitionRules.check(TableName.of("moved"), moved);
    } catch (TarnException againstKudusRules) {
      // Laid out as a view is, its key may be anywhere and of any type.
      properties.put(Derivation.DERIVED, "true");
    }
    if (Derivation.segmentColumn(moved).isPresent()) {
      // Steps of 1 would otherwise have the test wait for hundreds of tablets.
      properties.put("kudu.sequence_partitions", "2");
    }
    return new TableDefinition(table.schema(), table.partitioning(), Storage.KUDU, properties);
  }
}
