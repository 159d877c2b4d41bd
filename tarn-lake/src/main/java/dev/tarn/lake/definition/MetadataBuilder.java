package dev.tarn.lake.definition;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Alterations;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.DefinitionRules;
import dev.tarn.core.table.LogColumns;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableOptions;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Writes a checked definition into Iceberg's metadata: schema, partition spec and properties. */
public final class MetadataBuilder {
  private static final Map<String, String> DEFAULT_PROPERTIES =
      Map.of(
          TableProperties.PARQUET_COMPRESSION, "zstd",
          TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "10",
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
          TableProperties.MANIFEST_MIN_MERGE_COUNT, "16",
          TableProperties.DELETE_MODE, "merge-on-read",
          TableProperties.UPDATE_MODE, "merge-on-read",
          TableProperties.MERGE_MODE, "merge-on-read");

  private final @Nullable TableShape before;
  private final TableOptions options;
  private int lastColumnId;

  private MetadataBuilder(@Nullable TableShape before, TableDefinition next, int lastColumnId) {
    this.before = before;
    this.options = TableOptions.of(next);
    this.lastColumnId = lastColumnId;
  }

  public static TableMetadata create(TableName table, TableDefinition definition, String location) {
    MetadataBuilder builder = new MetadataBuilder(null, definition, 0);
    TableMetadata.Builder metadata =
        TableMetadata.buildFromEmpty(builder.options.formatVersion())
            .assignUUID()
            .setLocation(location)
            .setProperties(DEFAULT_PROPERTIES);
    return builder.build(table, metadata, definition, List.of(), Map.of());
  }

  public static TableMetadata alter(
      TableName table, TableMetadata current, TableShape shape, TableDefinition definition) {
    MetadataBuilder builder = new MetadataBuilder(shape, definition, current.lastColumnId());
    TableMetadata.Builder metadata =
        TableMetadata.buildFrom(current).upgradeFormatVersion(builder.options.formatVersion());
    return builder.build(table, metadata, definition, current.specs(), current.properties());
  }

  private TableMetadata build(
      TableName table,
      TableMetadata.Builder metadata,
      TableDefinition given,
      List<PartitionSpec> specs,
      Map<String, String> properties) {
    List<Column> visible = given.schema().columns().stream().map(this::withId).toList();
    TableDefinition definition =
        new TableDefinition(
            new TableSchema(visible, given.schema().primaryKey()),
            given.partitioning(),
            given.storage(),
            given.properties());
    List<Column> stored = Stream.concat(visible.stream(), systemColumns(given).stream()).toList();
    Map<Integer, HiddenLevel> hidden =
        new TreeMap<>(before == null ? Map.of() : before.hiddenLevels());
    SpecBuilder spec = new SpecBuilder(definition, stored, hidden, () -> ++lastColumnId);
    try {
      Schema schema = schema(definition, stored, hidden.keySet());
      TableShape shape =
          new TableShape(
              definition, options, schema, stored, hidden, rangeIds(definition, properties));
      return metadata
          .setCurrentSchema(schema, lastColumnId)
          .setDefaultPartitionSpec(spec.build(schema, specs))
          .setDefaultSortOrder(SortOrder.unsorted())
          .removeProperties(
              Set.of(TableOptions.WRITE_GRANULARITY, TableOptions.MAINTENANCE_GRANULARITY))
          .setProperties(sharedProperties(definition))
          .setProperties(
              Map.of(StoredDefinition.PROPERTY, StoredDefinition.write(shape, properties)))
          .build();
    } catch (ValidationException | IllegalArgumentException e) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          e,
          "Iceberg cannot store %s as defined: %s",
          table,
          e.getMessage());
    }
  }

  private Column withId(Column column) {
    return before != null && column.id() != Alterations.NEW_COLUMN
        ? column
        : new Column(
            ++lastColumnId, column.name(), column.type(), column.nullable(), column.defaultValue());
  }

  // They are optional, so that other engines can append without them.
  private List<Column> systemColumns(TableDefinition definition) {
    if (before != null) {
      return before.systemColumns();
    }
    return definition.schema().hasPrimaryKey()
        ? List.of()
        : List.of(
            Column.optional(++lastColumnId, LogColumns.BUCKET, DataType.INT),
            Column.optional(++lastColumnId, LogColumns.OFFSET, DataType.BIGINT),
            Column.optional(++lastColumnId, LogColumns.APPENDED_AT, DataType.TIMESTAMPTZ));
  }

  private Schema schema(TableDefinition definition, List<Column> stored, Set<Integer> hiddenIds) {
    List<NestedField> fields = new ArrayList<>(stored.stream().map(this::field).toList());
    for (int id : hiddenIds) {
      fields.add(
          NestedField.optional(
              id, DefinitionRules.LAYOUT_PREFIX + "_" + id, Types.IntegerType.get()));
    }
    List<Column> key = definition.schema().keyColumns();
    boolean identifies =
        key.stream()
            .noneMatch(
                c ->
                    c.nullable()
                        || c.type().isFloatingPoint()
                        || c.type().kind() == DataType.Kind.LIST);
    return new Schema(
        fields, identifies ? key.stream().map(Column::id).collect(toSet()) : Set.of());
  }

  private NestedField field(Column column) {
    NestedField earlier = before == null ? null : before.schema().findField(column.id());
    Type type =
        earlier == null
            ? IcebergTypes.of(column.type(), () -> ++lastColumnId)
            : IcebergTypes.changed(earlier.type(), column.type());
    NestedField.Builder field =
        NestedField.builder()
            .withId(column.id())
            .withName(column.name())
            .ofType(type)
            .isOptional(column.nullable())
            .withDoc(earlier == null ? null : earlier.doc());
    Object fallback = column.defaultValue();
    if (fallback != null && canStoreDefault(column, options)) {
      field
          .withInitialDefault(IcebergTypes.literal(type, fallback))
          .withWriteDefault(IcebergTypes.literal(type, fallback));
    }
    return field.build();
  }

  /** Whether other engines, too, will read the default in files that lack the column. */
  public static boolean canStoreDefault(Column column, TableOptions options) {
    boolean finite =
        !column.type().isFloatingPoint()
            || (column.defaultValue() instanceof Number number
                && Double.isFinite(number.doubleValue()));
    return options.formatVersion() >= 3
        && column.type().kind() != DataType.Kind.LIST
        && finite
        && !Values.isEndOfDay(column.type(), column.defaultValue());
  }

  private List<Integer> rangeIds(TableDefinition definition, Map<String, String> properties) {
    RangeLevel range = definition.partitioning().range();
    if (range == null) {
      return List.of();
    }
    // Only adding or dropping a range changes their number, and neither changes the others.
    if (before != null && before.rangeIds().size() == range.partitions().size()) {
      return before.rangeIds();
    }
    int next = StoredDefinition.nextRangeId(properties);
    List<Integer> ids = new ArrayList<>();
    for (RangePartition partition : range.partitions()) {
      int index = before == null ? -1 : before.rangePartitions().indexOf(partition);
      ids.add(index < 0 ? next++ : requireNonNull(before).rangeIds().get(index));
    }
    return ids;
  }

  /**
   * The properties that other engines see. None may move the files or break a commit. Of Tarn's
   * own, only those pass that say how to read a view.
   */
  private Map<String, String> sharedProperties(TableDefinition definition) {
    Map<String, String> shared = new HashMap<>(definition.properties());
    shared.keySet().removeAll(TableProperties.RESERVED_PROPERTIES);
    shared
        .keySet()
        .removeIf(
            key ->
                !key.matches("(?s)tarn\\.view\\.(columns|sql\\..*)")
                    && key.matches(
                        "(?s)(tarn|commit|encryption|compatibility|write\\.(metadata|manifest|summary))\\..*"
                            + "|write\\..*(path|impl)"));
    if (options.formatVersion() == 2) {
      shared.put(
          TableOptions.WRITE_GRANULARITY, options.writeDeletes().name().toLowerCase(Locale.ROOT));
    }
    return shared;
  }
}
