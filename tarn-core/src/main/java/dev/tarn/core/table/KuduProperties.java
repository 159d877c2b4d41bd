package dev.tarn.core.table;

/** The table properties that tie a table to a Kudu cluster, under Impala's names. */
public final class KuduProperties {
  public static final String MASTERS = "kudu.master_addresses";

  /** Every table that is in a cluster has it. */
  public static final String TABLE_NAME = "kudu.table_name";

  /** {@code CREATE EXTERNAL TABLE} sets it to {@code true}. */
  public static final String EXTERNAL = "external";

  private KuduProperties() {}

  public static boolean isInCluster(TableDefinition definition) {
    return definition.storage() == Storage.KUDU && definition.properties().containsKey(TABLE_NAME);
  }

  /** Whether the embedded store holds a table that was declared for Kudu. */
  public static boolean standsIn(TableDefinition definition) {
    return definition.storage() == Storage.KUDU && !isInCluster(definition);
  }
}
