package dev.tarn.lake.foreign;

import dev.tarn.core.scan.Filter;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableOptions;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.lake.definition.IcebergTypes;
import dev.tarn.lake.definition.TableShape;
import dev.tarn.lake.layout.Layout;
import dev.tarn.lake.layout.Pruner;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * One schema of another engine's table, as Tarn's columns. It has no key, since nothing enforces
 * Iceberg's identifier fields.
 *
 * <p>A column of a type that Tarn lacks shows as JSON. A query that reads it fails by name when the
 * scan finds no text there, and every other query works.
 */
final class ForeignShape {
  private final TableMetadata metadata;
  private final TableDefinition definition;
  private final TableShape prunable;
  private final Map<Integer, Layout> layouts = new ConcurrentHashMap<>();

  ForeignShape(TableMetadata metadata, Schema schema) {
    this.metadata = metadata;
    List<Column> columns =
        schema.columns().stream()
            .map(
                field ->
                    column(field)
                        .orElseGet(
                            () -> Column.optional(field.fieldId(), field.name(), DataType.JSON)))
            .toList();
    this.definition = TableDefinition.of(new TableSchema(columns, List.of()), Map.of());
    List<NestedField> fields = schema.columns().stream().filter(this::isPrunable).toList();
    this.prunable =
        new TableShape(
            definition,
            TableOptions.of(definition),
            new Schema(fields),
            fields.stream().map(field -> column(field).orElseThrow()).toList(),
            Map.of(),
            List.of());
  }

  /** Empty if Tarn has no type for the field. */
  static Optional<Column> column(NestedField field) {
    Object initial = field.initialDefault();
    Optional<DataType> type =
        field.type().typeId() == Type.TypeID.FIXED
            ? Optional.of(DataType.BINARY)
            : IcebergTypes.find(field.type());
    return type.map(
        found ->
            new Column(
                field.fieldId(),
                field.name(),
                found,
                field.isOptional(),
                initial instanceof CharSequence text ? text.toString() : initial));
  }

  TableDefinition definition() {
    return definition;
  }

  Pruner pruner(Filter filter) {
    return new Pruner(filter, prunable.schema(), this::layout);
  }

  /** A spec by columns that are gone or unreadable counts as having no levels. */
  Layout layout(int specId) {
    return layouts.computeIfAbsent(
        specId,
        id -> {
          PartitionSpec spec = metadata.spec(id);
          boolean known =
              spec.fields().stream()
                  .allMatch(
                      field ->
                          prunable.schema().asStruct().field(field.sourceId()) != null
                              && spec.schema().findType(field.sourceId()) != null);
          return new Layout(prunable, known ? spec : PartitionSpec.unpartitioned());
        });
  }

  // The old files of a column that was once a date have their bounds in days.
  private boolean isPrunable(NestedField field) {
    return column(field).isPresent()
        && (field.type().typeId() == Type.TypeID.DATE
            || metadata.schemas().stream()
                .noneMatch(
                    schema -> Types.DateType.get().equals(schema.findType(field.fieldId()))));
  }
}
