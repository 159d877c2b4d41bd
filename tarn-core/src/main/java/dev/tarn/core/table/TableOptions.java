package dev.tarn.core.table;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a table's properties mean. Properties that Tarn does not know are kept and ignored.
 *
 * @param writeDeletes how commits record deletes
 * @param maintenanceDeletes how maintenance records them
 * @param logTtl how long a log table keeps rows; null for ever
 * @param checkpointInterval how long rows may wait in the log
 * @param snapshotsToKeep how many snapshots always survive expiry
 * @param snapshotAgeToKeep up to what age snapshots always survive expiry
 * @param refreshInterval how far a server lets an analytical view fall behind; null if it is to
 *     leave the view alone
 */
public record TableOptions(
    Bucketing bucketing,
    DeleteMode writeDeletes,
    DeleteMode maintenanceDeletes,
    @Nullable Duration logTtl,
    boolean maintenanceEnabled,
    Duration checkpointInterval,
    long snapshotsToKeep,
    Duration snapshotAgeToKeep,
    @Nullable Duration refreshInterval) {
  public static final String FORMAT_VERSION = "format-version";
  public static final String WRITE_GRANULARITY = "write.delete.granularity";
  public static final String MAINTENANCE_GRANULARITY = "maintenance.delete.granularity";
  public static final String REFRESH_INTERVAL = "refresh.interval";

  private static final String LOG_TTL = "log.ttl";
  private static final String FLUSS_LOG_TTL = "table.log.ttl";
  private static final String FLUSS_MERGE_ENGINE = "table.merge-engine";
  private static final String MAINTENANCE_ENABLED = "maintenance.enabled";
  private static final String CHECKPOINT_INTERVAL = "checkpoint.interval";
  private static final String SNAPSHOTS_TO_KEEP = "history.expire.min-snapshots-to-keep";
  private static final String SNAPSHOT_AGE = "history.expire.max-snapshot-age-ms";
  private static final Pattern DURATION = Pattern.compile("(\\d{1,9}) ?([a-z]+)");

  /** Reads and checks the properties of a definition that {@link DefinitionRules} has passed. */
  public static TableOptions of(TableDefinition definition) {
    Map<String, String> properties = definition.properties();
    if (properties.containsKey(FLUSS_MERGE_ENGINE)) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "'%s' is not supported: the last row written for a key always wins. Leave it out",
          FLUSS_MERGE_ENGINE);
    }
    DeleteMode write = deleteMode(properties, WRITE_GRANULARITY, defaultDeleteMode(properties));
    return new TableOptions(
        Bucketing.of(definition),
        write,
        deleteMode(properties, MAINTENANCE_GRANULARITY, write),
        logTtl(definition),
        flag(MAINTENANCE_ENABLED, properties.getOrDefault(MAINTENANCE_ENABLED, "true")),
        duration(CHECKPOINT_INTERVAL, properties.getOrDefault(CHECKPOINT_INTERVAL, "30s")),
        positive(SNAPSHOTS_TO_KEEP, properties.getOrDefault(SNAPSHOTS_TO_KEEP, "1")),
        properties.containsKey(SNAPSHOT_AGE)
            ? Duration.ofMillis(positive(SNAPSHOT_AGE, properties.get(SNAPSHOT_AGE)))
            : Duration.ZERO,
        refreshInterval(properties.getOrDefault(REFRESH_INTERVAL, "5s")));
  }

  public int formatVersion() {
    return writeDeletes == DeleteMode.VECTOR ? 3 : 2;
  }

  private static DeleteMode defaultDeleteMode(Map<String, String> properties) {
    boolean granular =
        properties.containsKey(WRITE_GRANULARITY)
            || properties.containsKey(MAINTENANCE_GRANULARITY);
    String version = properties.getOrDefault(FORMAT_VERSION, granular ? "2" : "3");
    return switch (version.strip()) {
      case "2" -> DeleteMode.PARTITION;
      case "3" -> DeleteMode.VECTOR;
      default -> throw invalid(FORMAT_VERSION, version, "'2' or '3'");
    };
  }

  private static DeleteMode deleteMode(
      Map<String, String> properties, String key, DeleteMode fallback) {
    String value = properties.get(key);
    if (value == null) {
      return fallback;
    }
    DeleteMode mode = DeleteMode.granularity(key, value);
    if (fallback == DeleteMode.VECTOR) {
      throw DeleteMode.granularityRefused(key);
    }
    return mode;
  }

  private static @Nullable Duration logTtl(TableDefinition definition) {
    String key = definition.properties().containsKey(LOG_TTL) ? LOG_TTL : FLUSS_LOG_TTL;
    String value = definition.properties().get(key);
    if (value == null) {
      return null;
    }
    if (!definition.schema().hasPrimaryKey()) {
      return Names.same(value, "forever") ? null : duration(key, value);
    }
    // On a table with a key, Fluss's property limits only the change log, which is history here.
    if (key.equals(FLUSS_LOG_TTL)) {
      return null;
    }
    throw new TarnException(
        ErrorCode.INVALID_PROPERTY,
        "'%s' is for log tables: a table with a primary key keeps a row until it is deleted",
        key);
  }

  private static @Nullable Duration refreshInterval(String value) {
    return Names.same(value.strip(), "off") ? null : duration(REFRESH_INTERVAL, value);
  }

  private static Duration duration(String key, String value) {
    Matcher matcher = DURATION.matcher(Names.fold(value.strip()));
    Duration unit =
        switch (matcher.matches() ? matcher.group(2) : "") {
          case "ms" -> Duration.ofMillis(1);
          case "s", "sec", "second", "seconds" -> Duration.ofSeconds(1);
          case "m", "min", "minute", "minutes" -> Duration.ofMinutes(1);
          case "h", "hour", "hours" -> Duration.ofHours(1);
          case "d", "day", "days" -> Duration.ofDays(1);
          default -> Duration.ZERO;
        };
    if (unit.isZero() || Long.parseLong(matcher.group(1)) == 0) {
      throw invalid(key, value, "a positive number and a unit (ms, s, min, h or d), such as '7d'");
    }
    return unit.multipliedBy(Long.parseLong(matcher.group(1)));
  }

  private static boolean flag(String key, String value) {
    return switch (Names.fold(value.strip())) {
      case "true" -> true;
      case "false" -> false;
      default -> throw invalid(key, value, "'true' or 'false'");
    };
  }

  private static long positive(String key, String value) {
    if (!value.matches("[1-9]\\d{0,14}")) {
      throw invalid(key, value, "a positive whole number");
    }
    return Long.parseLong(value);
  }

  private static TarnException invalid(String key, String value, String expected) {
    return new TarnException(
        ErrorCode.INVALID_PROPERTY, "'%s' cannot be '%s': use %s", key, value, expected);
  }
}
