package dev.tarn.core.table;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** All that {@code CREATE TABLE} says about a table, apart from its name. */
public record TableDefinition(
    TableSchema schema,
    Partitioning partitioning,
    Storage storage,
    Map<String, String> properties) {

  public TableDefinition {
    properties = Collections.unmodifiableMap(new TreeMap<>(properties));
  }

  public static TableDefinition of(TableSchema schema, Map<String, String> properties) {
    return new TableDefinition(schema, Partitioning.NONE, Storage.ICEBERG, properties);
  }
}
