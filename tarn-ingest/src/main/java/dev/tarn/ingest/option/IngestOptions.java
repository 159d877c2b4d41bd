package dev.tarn.ingest.option;

import dev.tarn.core.store.ClientSettings;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.record.FieldPath;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The checked options of a run. {@link Option} says what each means.
 *
 * @param primaryKeys by folded table name; the empty name stands for every table
 * @param mappings by column name, the field that fills it
 * @param timeUnits by folded column name; the empty name stands for every column
 * @param signs likewise
 * @param givenBatchRows 0 if the table's store decides
 */
public record IngestOptions(
    Optional<String> table,
    boolean create,
    Map<String, List<String>> primaryKeys,
    ChangeLogFormat changeLogFormat,
    TablePatterns include,
    boolean follow,
    boolean fromStart,
    TablePatterns snapshot,
    boolean dropSlot,
    boolean replayErrors,
    Optional<DefaultOperation> defaultOperation,
    OnUnsupported onUnsupported,
    OnRecordError onRecordError,
    Map<String, FieldPath> mappings,
    List<FieldPath> requiredFields,
    List<String> preconditions,
    Map<String, String> parameters,
    DecimalMode decimalMode,
    Map<String, EpochUnit> timeUnits,
    ReadOptions read,
    Map<String, Sign> signs,
    int givenBatchRows,
    ClientSettings client) {

  private static final int DEFAULT_BATCH_ROWS = 32_768;

  /** What a record does when it does not say. */
  public enum DefaultOperation {
    UPSERT,
    INSERT,
    UPDATE,
    DELETE
  }

  /** What becomes of a record whose operation is none of the four. */
  public enum OnUnsupported {
    ERROR,
    DISCARD,
    DEFAULT
  }

  /** What becomes of a record that cannot be applied. */
  public enum OnRecordError {
    ERROR,
    DISCARD,
    STOP
  }

  /** Debezium's {@code decimal.handling.mode}. */
  public enum DecimalMode {
    PRECISE,
    STRING,
    DOUBLE
  }

  private enum ExternalConsistency {
    CLIENT_PROPAGATED,
    COMMIT_WAIT
  }

  public static IngestOptions from(OptionValues values) {

    return new IngestOptions(
        values.text(Option.TABLE),
        values.isOn(Option.CREATE),
        values.byName(Option.PRIMARY_KEY, key -> OptionValues.names(Option.PRIMARY_KEY, key)),
        values.choice(Option.CHANGE_LOG_FORMAT, ChangeLogFormat.class).orElse(ChangeLogFormat.NONE),
        new TablePatterns(values, Option.INCLUDE),
        values.isOn(Option.FOLLOW),
        values.isOn(Option.FROM_START),
        new TablePatterns(values, Option.SNAPSHOT),
        values.isOn(Option.DROP_SLOT),
        values.isOn(Option.REPLAY_ERRORS),
        values.choice(Option.DEFAULT_OPERATION, DefaultOperation.class),
        values
            .choice(Option.UNSUPPORTED_OPERATION, OnUnsupported.class)
            .orElse(OnUnsupported.ERROR),
        values.choice(Option.ON_RECORD_ERROR, OnRecordError.class).orElse(OnRecordError.ERROR),
        mappings(values),
        values.all(Option.REQUIRED_FIELD).stream().map(FieldPath::parse).toList(),
        values.all(Option.PRECONDITION),
        parameters(values),
        values.choice(Option.DECIMAL_MODE, DecimalMode.class).orElse(DecimalMode.PRECISE),
        values.byName(
            Option.TIME_UNIT, unit -> OptionValues.choice(Option.TIME_UNIT, unit, EpochUnit.class)),
        ReadOptions.from(values),
        values.byName(Option.BIGINT, sign -> OptionValues.choice(Option.BIGINT, sign, Sign.class)),
        values.number(Option.MUTATION_BUFFER_SPACE, 1, 0),
        client(values));
  }

  /**
   * Kudu's writer cuts a batch to its buffer itself, and encodes one part while it sends another.
   */
  public int batchRows(Storage storage) {
    return storage == Storage.KUDU || givenBatchRows == 0
        ? Math.max(DEFAULT_BATCH_ROWS, givenBatchRows)
        : givenBatchRows;
  }

  public int workerThreads() {
    return client.workerThreads() == 0
        ? 2 * Runtime.getRuntime().availableProcessors()
        : client.workerThreads();
  }

  public Duration adminTimeout() {
    return client.adminTimeout();
  }

  public Optional<Sign> sign(String column) {
    return Optional.ofNullable(signs.getOrDefault(Names.fold(column), signs.get("")));
  }

  public Optional<List<String>> primaryKey(TableName name) {
    return Stream.of(name.schema() + "." + name.name(), name.name(), "")
        .filter(primaryKeys::containsKey)
        .findFirst()
        .map(primaryKeys::get);
  }

  public Optional<EpochUnit> timeUnit(String column) {
    return Optional.ofNullable(timeUnits.getOrDefault(Names.fold(column), timeUnits.get("")));
  }

  private static ClientSettings client(OptionValues values) {
    return new ClientSettings(
        values
            .text(Option.KUDU_MASTERS)
            .map(masters -> OptionValues.names(Option.KUDU_MASTERS, masters))
            .orElse(List.of()),
        values
            .choice(Option.EXTERNAL_CONSISTENCY, ExternalConsistency.class)
            .equals(Optional.of(ExternalConsistency.COMMIT_WAIT)),
        values.number(Option.MUTATION_BUFFER_SPACE, 1, 1000),
        values.number(Option.MAX_WORKER_THREADS, 0, 0),
        Duration.ofMillis(values.number(Option.OPERATION_TIMEOUT, 0, 10_000)),
        Duration.ofMillis(values.number(Option.ADMIN_OPERATION_TIMEOUT, 0, 30_000)));
  }

  private static Map<String, FieldPath> mappings(OptionValues values) {
    Map<String, FieldPath> mappings = new LinkedHashMap<>();
    for (String mapping : values.all(Option.MAP)) {
      int equals = mapping.lastIndexOf('=');
      String column = mapping.substring(equals + 1).strip();
      if (equals < 1 || column.isEmpty()) {
        throw OptionValues.invalid(
            Option.MAP, mapping, "a path and a column, as /info/title=label");
      }
      if (mappings.keySet().stream().anyMatch(mapped -> Names.same(mapped, column))) {
        throw OptionValues.invalid(Option.MAP, mapping, "one field for the column " + column);
      }
      mappings.put(column, FieldPath.parse(mapping.substring(0, equals).strip()));
    }
    return mappings;
  }

  private static Map<String, String> parameters(OptionValues values) {
    Map<String, String> parameters = new HashMap<>();
    for (String parameter : values.all(Option.PARAMETER)) {
      int equals = parameter.indexOf('=');
      if (equals < 1) {
        throw OptionValues.invalid(Option.PARAMETER, parameter, "NAME=VALUE");
      }
      parameters.put(parameter.substring(0, equals), parameter.substring(equals + 1));
    }
    return parameters;
  }
}
