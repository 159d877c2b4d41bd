package dev.tarn.lake.definition;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Bucketing;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.Partitioning.Bound;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Partitioning.PartitionField;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.Partitioning.Transform;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableOptions;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import dev.tarn.lake.io.Json;
import dev.tarn.lake.io.StoredFormat;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The table property that holds what Iceberg's own metadata cannot say about a definition. It knows
 * columns by id, and Iceberg's schema has the last word on their names and types. So it also serves
 * earlier schemas, and survives another engine's changes.
 */
public final class StoredDefinition {
  static final String PROPERTY = "tarn.definition";

  private static final int FORMAT = 1;

  private final JsonNode json;
  private final Map<Integer, Column> columns = new LinkedHashMap<>();

  private StoredDefinition(JsonNode json) {
    this.json = json;
  }

  /** The table as it is under one of its schemas. */
  public static TableShape read(TableName table, TableMetadata metadata, Schema schema) {
    JsonNode json = Json.parse(metadata.property(PROPERTY, "{}"));
    if (!json.has("format")) {
      throw new TarnException(
          ErrorCode.UNSUPPORTED_FORMAT,
          "Table %s lacks its property %s: another engine has removed it or replaced the table."
              + " Restore the property there",
          table,
          PROPERTY);
    }
    StoredFormat.check("Table " + table, json.get("format").asLong(), FORMAT);
    return new StoredDefinition(json).shape(schema, metadata.formatVersion());
  }

  private TableShape shape(Schema schema, int formatVersion) {
    Map<Integer, HiddenLevel> hidden = new TreeMap<>();
    for (JsonNode level : json.path("hidden")) {
      hidden.put(
          level.get("id").asInt(),
          new HiddenLevel(
              HiddenLevel.Kind.valueOf(level.get("kind").asText()),
              ids(level.get("columns")),
              level.get("buckets").asInt()));
    }
    for (NestedField field : schema.columns()) {
      if (!hidden.containsKey(field.fieldId())) {
        columns.put(field.fieldId(), column(field));
      }
    }
    List<Integer> systemIds = ids(json.path("system"));
    List<Column> visible =
        columns.values().stream().filter(column -> !systemIds.contains(column.id())).toList();
    TableDefinition definition =
        new TableDefinition(
            new TableSchema(visible, names(json.path("key"))),
            partitioning(),
            Storage.valueOf(json.get("storage").asText()),
            properties(formatVersion));
    return new TableShape(
        definition,
        TableOptions.of(definition),
        schema,
        Stream.concat(visible.stream(), systemIds.stream().map(this::column)).toList(),
        hidden,
        json.path("range").path("partitions").valueStream().map(p -> p.get("id").asInt()).toList());
  }

  private Column column(NestedField field) {
    JsonNode stored = json.path("columns").path(Integer.toString(field.fieldId()));
    DataType type = stored.has("type") ? TypeNames.parse(stored.get("type").asText()) : null;
    if (type == null || !IcebergTypes.matches(type, field.type())) {
      type = IcebergTypes.toTarn(field.name(), field.type());
    }
    JsonNode fallback =
        stored.isMissingNode() ? ValueJson.write(field.initialDefault()) : stored.path("default");
    return new Column(
        field.fieldId(), field.name(), type, field.isOptional(), ValueJson.read(type, fallback));
  }

  private Column column(int id) {
    Column column = columns.get(id);
    if (column == null) {
      throw new TarnException(
          ErrorCode.UNSUPPORTED_FORMAT,
          "Another engine dropped the column with id %d, which the table's key or layout needs:"
              + " restore the earlier schema there",
          id);
    }
    return column;
  }

  private Map<String, String> properties(int formatVersion) {
    Map<String, String> properties = Json.toMap(json.get("properties"));
    List<Integer> bucketKey = ids(json.path("bucketKey"));
    if (!columns.keySet().containsAll(bucketKey)) {
      properties.remove(Bucketing.KEY);
    } else if (!bucketKey.isEmpty()) {
      String names = String.join(", ", names(json.get("bucketKey")));
      if (!Names.same(
          names.replace(" ", ""), properties.getOrDefault(Bucketing.KEY, "").replace(" ", ""))) {
        properties.put(Bucketing.KEY, names);
      }
    }
    if (formatVersion >= 3) {
      properties.replace(TableOptions.FORMAT_VERSION, "3");
      properties.remove(TableOptions.WRITE_GRANULARITY);
      properties.remove(TableOptions.MAINTENANCE_GRANULARITY);
    }
    return properties;
  }

  private Partitioning partitioning() {
    JsonNode range = json.path("range");
    return new Partitioning(
        json.path("hash")
            .valueStream()
            .map(
                level ->
                    new HashLevel(names(level.get("columns")), level.get("partitions").asInt()))
            .toList(),
        range.isMissingNode()
            ? null
            : new RangeLevel(
                names(range.get("columns")),
                range
                    .get("partitions")
                    .valueStream()
                    .map(p -> new RangePartition(bound(p.path("lower")), bound(p.path("upper"))))
                    .toList()),
        json.path("fields")
            .valueStream()
            .map(
                field ->
                    new PartitionField(
                        Transform.valueOf(field.get("transform").asText()),
                        column(field.get("column").asInt()).name(),
                        field.get("width").asInt()))
            .toList());
  }

  private @Nullable Bound bound(JsonNode bound) {
    if (!bound.isObject()) {
      return null;
    }
    List<Object> values = new ArrayList<>();
    for (int id : ids(json.get("range").get("columns"))) {
      // The latest type, since a bound may not fit the one that the column had earlier.
      DataType type =
          TypeNames.parse(json.get("columns").get(Integer.toString(id)).get("type").asText());
      values.add(requireNonNull(ValueJson.read(type, bound.get("values").get(values.size()))));
    }
    return new Bound(values, bound.get("inclusive").asBoolean());
  }

  private List<String> names(JsonNode ids) {
    return ids(ids).stream().map(id -> column(id).name()).toList();
  }

  private static List<Integer> ids(JsonNode ids) {
    return ids.valueStream().map(JsonNode::asInt).toList();
  }

  /** The lowest id that no range partition has ever had. */
  static int nextRangeId(Map<String, String> tableProperties) {
    return Json.parse(tableProperties.getOrDefault(PROPERTY, "{}")).path("nextRangeId").asInt();
  }

  /** The property's next value. It keeps the entries of dropped columns, for reading the past. */
  static String write(TableShape shape, Map<String, String> tableProperties) {
    ObjectNode json = (ObjectNode) Json.parse(tableProperties.getOrDefault(PROPERTY, "{}"));
    TableDefinition definition = shape.definition();
    Function<List<String>, JsonNode> ids =
        names -> Json.array(names, name -> IntNode.valueOf(shape.column(name).id()));
    json.put("format", FORMAT).put("storage", definition.storage().name());
    json.set("properties", Json.of(definition.properties()));
    for (Column column : shape.stored()) {
      json.withObjectProperty("columns")
          .putObject(Integer.toString(column.id()))
          .put("type", column.type().toString())
          .set("default", ValueJson.write(column.defaultValue()));
    }
    json.set("key", ids.apply(definition.schema().primaryKey()));
    json.set("system", Json.array(shape.systemColumns(), column -> IntNode.valueOf(column.id())));
    if (definition.properties().containsKey(Bucketing.KEY)) {
      json.set("bucketKey", ids.apply(shape.options().bucketing().columns()));
    }
    Partitioning partitioning = definition.partitioning();
    json.set(
        "hash",
        Json.array(
            partitioning.hashLevels(),
            level ->
                Json.object()
                    .put("partitions", level.partitions())
                    .set("columns", ids.apply(level.columns()))));
    json.set(
        "fields",
        Json.array(
            partitioning.fields(),
            field ->
                Json.object()
                    .put("transform", field.transform().name())
                    .put("column", shape.column(field.column()).id())
                    .put("width", field.width())));
    json.set(
        "hidden",
        Json.array(
            List.copyOf(shape.hiddenLevels().entrySet()),
            level ->
                Json.object()
                    .put("id", level.getKey())
                    .put("kind", level.getValue().kind().name())
                    .put("buckets", level.getValue().buckets())
                    .set("columns", Json.array(level.getValue().columns(), IntNode::valueOf))));
    RangeLevel range = partitioning.range();
    if (range != null) {
      ObjectNode level = json.putObject("range").set("columns", ids.apply(range.columns()));
      ArrayNode partitions = level.putArray("partitions");
      for (int i = 0; i < range.partitions().size(); i++) {
        int id = shape.rangeIds().get(i);
        ObjectNode partition = partitions.addObject().put("id", id);
        write(partition, "lower", range.partitions().get(i).lower());
        write(partition, "upper", range.partitions().get(i).upper());
        json.put("nextRangeId", Math.max(id + 1, json.path("nextRangeId").asInt()));
      }
    }
    return json.toString();
  }

  private static void write(ObjectNode partition, String side, @Nullable Bound bound) {
    if (bound != null) {
      partition
          .putObject(side)
          .put("inclusive", bound.inclusive())
          .set("values", Json.array(bound.values(), ValueJson::write));
    }
  }
}
