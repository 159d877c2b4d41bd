package dev.tarn.kudu.schema;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.kudu.catalog.TableEntry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The properties that mean something to a table in a cluster. */
public final class TableProperties {
  public static final String REPLICAS = "kudu.num_tablet_replicas";

  private static final String SEQUENCE_PARTITIONS = "kudu.sequence_partitions";
  private static final long DEFAULT_SEQUENCE_PARTITIONS = 100;
  private static final String KUDU_CONFIGURATION = "kudu.table.";

  private TableProperties() {}

  public static void check(Map<String, String> properties) {
    for (String key : List.of(REPLICAS, SEQUENCE_PARTITIONS)) {
      if (!properties.getOrDefault(key, "1").matches("[1-9]\\d{0,5}")) {
        throw invalid(key, properties, "a positive whole number");
      }
    }
    if (!properties.getOrDefault(TableEntry.EXCLUSIVE, "true").matches("(?i)true|false")) {
      throw invalid(TableEntry.EXCLUSIVE, properties, "'true' or 'false'");
    }
    for (String key : List.of(KuduProperties.TABLE_NAME, KuduProperties.MASTERS)) {
      if (properties.getOrDefault(key, key).isBlank()) {
        throw invalid(key, properties, "a value, or leave it out");
      }
    }
  }

  /** Impala's DDL spells these flags in capitals. */
  public static boolean isOn(Map<String, String> properties, String key) {
    return properties.entrySet().stream()
        .anyMatch(given -> Names.same(given.getKey(), key) && Names.same(given.getValue(), "true"));
  }

  /** How many sequence ranges of a view get a partition each. */
  public static long sequencePartitions(TableDefinition definition) {
    String given = definition.properties().get(SEQUENCE_PARTITIONS);
    return given == null ? DEFAULT_SEQUENCE_PARTITIONS : Long.parseLong(given);
  }

  /** The properties that are Kudu's own, such as the length of its history. */
  public static Map<String, String> forKudu(Map<String, String> properties) {
    Map<String, String> own = new HashMap<>(properties);
    own.keySet().removeIf(key -> !key.startsWith(KUDU_CONFIGURATION));
    return own;
  }

  private static TarnException invalid(
      String key, Map<String, String> properties, String expected) {
    return new TarnException(
        ErrorCode.INVALID_PROPERTY,
        "'%s' cannot be '%s': use %s",
        key,
        properties.get(key),
        expected);
  }
}
