package dev.tarn.lake.definition;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.core.table.Bucketing;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.LogColumns;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.Partitioning.PartitionField;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableOptions;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType.Kind;
import dev.tarn.lake.io.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;

/** Works out the partition spec of a definition, and the hidden columns that it needs. */
final class SpecBuilder {
  private static final int FIRST_PARTITION_FIELD_ID = 1000;

  private final TableSchema stored;
  private final Map<Integer, HiddenLevel> hiddenLevels;
  private final IntSupplier newColumnIds;
  private final List<Term> terms = new ArrayList<>();

  /** Adds the hidden levels that are new to {@code hiddenLevels}. */
  SpecBuilder(
      TableDefinition definition,
      List<Column> stored,
      Map<Integer, HiddenLevel> hiddenLevels,
      IntSupplier newColumnIds) {
    this.stored = new TableSchema(stored, List.of());
    this.hiddenLevels = hiddenLevels;
    this.newColumnIds = newColumnIds;
    Partitioning partitioning = definition.partitioning();
    partitioning.fields().forEach(this::addField);
    partitioning.hashLevels().forEach(level -> addHash(level.columns(), level.partitions()));
    Bucketing bucketing = TableOptions.of(definition).bucketing();
    switch (bucketing.policy()) {
      case NONE -> {}
      case HASH -> addHash(bucketing.columns(), bucketing.buckets());
      case STICKY, ROUND_ROBIN ->
          addHidden(HiddenLevel.Kind.ASSIGNED, List.of(LogColumns.BUCKET), bucketing.buckets());
    }
    RangeLevel range = partitioning.range();
    if (range != null && !range.partitions().equals(List.of(RangePartition.UNBOUNDED))) {
      addHidden(HiddenLevel.Kind.RANGE, range.columns(), 0);
    }
  }

  private void addField(PartitionField field) {
    String transform = field.transform().name().toLowerCase(Locale.ROOT);
    terms.add(
        new Term(
            stored.column(field.column()).id(),
            field.width() > 0 ? transform + "[" + field.width() + "]" : transform));
  }

  private void addHash(List<String> columns, int buckets) {
    Column first = stored.column(columns.get(0));
    Kind kind = first.type().kind();
    if (columns.size() > 1
        || kind == Kind.BOOLEAN
        || kind == Kind.LIST
        || first.type().isFloatingPoint()) {
      addHidden(HiddenLevel.Kind.HASH, columns, buckets);
    } else {
      terms.add(new Term(first.id(), "bucket[" + buckets + "]"));
    }
  }

  private void addHidden(HiddenLevel.Kind kind, List<String> columns, int buckets) {
    HiddenLevel level =
        new HiddenLevel(
            kind, columns.stream().map(name -> stored.column(name).id()).toList(), buckets);
    int id =
        hiddenLevels.entrySet().stream()
            .filter(entry -> entry.getValue().equals(level))
            .mapToInt(Map.Entry::getKey)
            .findFirst()
            .orElseGet(newColumnIds);
    hiddenLevels.put(id, level);
    terms.add(new Term(id, "identity"));
  }

  /** The spec. A field that an earlier spec has keeps its id and its name, as Iceberg requires. */
  PartitionSpec build(Schema schema, List<PartitionSpec> earlier) {
    Map<Term, org.apache.iceberg.PartitionField> known = new HashMap<>();
    Set<String> taken = new HashSet<>();
    int nextId = FIRST_PARTITION_FIELD_ID;
    for (PartitionSpec spec : earlier) {
      for (org.apache.iceberg.PartitionField field : spec.fields()) {
        known.put(new Term(field.sourceId(), field.transform().toString()), field);
        taken.add(field.name());
        nextId = Math.max(nextId, field.fieldId() + 1);
      }
    }
    ObjectNode spec = Json.object().put("spec-id", 0);
    ArrayNode fields = spec.putArray("fields");
    for (Term term : terms) {
      org.apache.iceberg.PartitionField field = known.get(term);
      fields
          .addObject()
          .put("source-id", term.sourceId())
          .put("transform", term.transform())
          .put("field-id", field == null ? nextId++ : field.fieldId())
          .put("name", field == null ? newName(term, schema, taken) : field.name());
    }
    return PartitionSpecParser.fromJson(schema, spec);
  }

  // Iceberg refuses a name that another column has, and Avro one with unusual characters.
  private static String newName(Term term, Schema schema, Set<String> taken) {
    String suffix = term.transform().replace("identity", "value").replace("]", "");
    String name =
        (schema.findField(term.sourceId()).name() + "_" + suffix)
            .replaceAll("\\W", "_")
            .replaceFirst("^(?=\\d)", "_");
    while (schema.findField(name) != null || !taken.add(name)) {
      name += "_";
    }
    return name;
  }

  private record Term(int sourceId, String transform) {}
}
