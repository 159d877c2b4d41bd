package dev.tarn.kudu.catalog;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.Partitioning.Bound;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import dev.tarn.kudu.value.ValueCodec;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An entry as text. The names of these records' components, and of theirs, are a stored format. */
final class EntryJson {
  private static final int FORMAT = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  private EntryJson() {}

  record Stored(
      int format,
      String id,
      TableName name,
      List<StoredColumn> columns,
      List<String> key,
      List<HashLevel> hashLevels,
      List<String> rangeColumns,
      List<StoredRange> ranges,
      Map<String, String> properties,
      String createdId,
      String kuduId,
      List<String> tablets,
      Timeline timeline,
      Map<String, String> state) {}

  record StoredColumn(int id, String name, String type, boolean nullable, String defaultValue) {}

  record StoredRange(@Nullable StoredBound lower, @Nullable StoredBound upper) {}

  record StoredBound(List<String> values, boolean inclusive) {}

  static String write(TableEntry entry) {
    TableDefinition definition = entry.definition();
    RangeLevel range =
        Objects.requireNonNullElse(
            definition.partitioning().range(), new RangeLevel(List.of(), List.of()));
    List<Column> bounded = range.columns().stream().map(definition.schema()::column).toList();
    try {
      return JSON.writeValueAsString(
          new Stored(
              FORMAT,
              entry.id(),
              entry.name(),
              definition.schema().columns().stream().map(EntryJson::stored).toList(),
              definition.schema().primaryKey(),
              definition.partitioning().hashLevels(),
              range.columns(),
              range.partitions().stream()
                  .map(p -> new StoredRange(stored(bounded, p.lower()), stored(bounded, p.upper())))
                  .toList(),
              definition.properties(),
              entry.createdId(),
              entry.seen().kuduId(),
              entry.seen().tablets().stream().sorted().toList(),
              entry.timeline(),
              new TreeMap<>(entry.state())));
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  static TableEntry read(String name, String text) {
    Stored stored;
    try {
      JsonNode tree = JSON.readTree(text);
      if (tree.path("format").asInt() > FORMAT) {
        throw new TarnException(
            ErrorCode.UNSUPPORTED_FORMAT,
            "The Kudu table %s is recorded in format %s, and this release reads format %d: use a newer Tarn",
            name,
            tree.path("format"),
            FORMAT);
      }
      stored = JSON.treeToValue(tree, Stored.class);
    } catch (JsonProcessingException e) {
      throw new TarnException(
          ErrorCode.DATA_DAMAGED,
          e,
          "The catalog's entry for the Kudu table %s is damaged: restore the catalog from a backup",
          name);
    }
    TableSchema schema =
        new TableSchema(stored.columns().stream().map(EntryJson::column).toList(), stored.key());
    List<Column> bounded = stored.rangeColumns().stream().map(schema::column).toList();
    List<RangePartition> ranges =
        stored.ranges().stream()
            .map(r -> new RangePartition(bound(bounded, r.lower()), bound(bounded, r.upper())))
            .toList();
    Partitioning partitioning =
        new Partitioning(
            stored.hashLevels(),
            bounded.isEmpty() ? null : new RangeLevel(stored.rangeColumns(), ranges),
            List.of());
    return new TableEntry(
        stored.id(),
        stored.name(),
        new TableDefinition(schema, partitioning, Storage.KUDU, stored.properties()),
        stored.createdId(),
        new TableEntry.Sighting(stored.kuduId(), Set.copyOf(stored.tablets())),
        stored.timeline(),
        Map.copyOf(stored.state()));
  }

  private static StoredColumn stored(Column column) {
    return new StoredColumn(
        column.id(),
        column.name(),
        column.type().toString(),
        column.nullable(),
        text(column.type(), column.defaultValue()));
  }

  private static Column column(StoredColumn column) {
    DataType type = TypeNames.parse(column.type());
    return new Column(
        column.id(), column.name(), type, column.nullable(), value(type, column.defaultValue()));
  }

  private static @Nullable StoredBound stored(List<Column> columns, @Nullable Bound bound) {
    return bound == null
        ? null
        : new StoredBound(
            IntStream.range(0, columns.size())
                .mapToObj(i -> text(columns.get(i).type(), bound.values().get(i)))
                .toList(),
            bound.inclusive());
  }

  private static @Nullable Bound bound(List<Column> columns, @Nullable StoredBound bound) {
    return bound == null
        ? null
        : new Bound(
            IntStream.range(0, columns.size())
                .mapToObj(i -> requireNonNull(value(columns.get(i).type(), bound.values().get(i))))
                .toList(),
            bound.inclusive());
  }

  private static String text(DataType type, @Nullable Object value) {
    return Base64.getEncoder().encodeToString(ValueCodec.encode(type, value));
  }

  private static @Nullable Object value(DataType type, String text) {
    return ValueCodec.decode(type, ByteBuffer.wrap(Base64.getDecoder().decode(text)));
  }
}
