package dev.tarn.lake.parquet;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.UUIDType;

/**
 * An Iceberg field in Parquet's terms, as Iceberg's specification maps it.
 *
 * @param elements the field's part of the file's schema, outermost first; the last holds the values
 */
record ParquetColumn(NestedField field, List<SchemaElement> elements) {
  static ParquetColumn of(NestedField field) {
    List<SchemaElement> elements = new ArrayList<>();
    NestedField inner = field;
    while (inner.type().isListType()) {
      elements.add(
          element(inner)
              .setNum_children(1)
              .setConverted_type(ConvertedType.LIST)
              .setLogicalType(LogicalType.LIST(new ListType())));
      elements.add(
          new SchemaElement("list")
              .setRepetition_type(FieldRepetitionType.REPEATED)
              .setNum_children(1));
      inner = inner.type().asListType().fields().get(0);
    }
    elements.add(leaf(inner));
    return new ParquetColumn(field, elements);
  }

  SchemaElement leaf() {
    return elements.get(elements.size() - 1);
  }

  List<String> path() {
    return elements.stream().map(SchemaElement::getName).toList();
  }

  /** Whether the element at this depth may be null. */
  boolean isOptional(int depth) {
    return elements.get(2 * depth).getRepetition_type() == FieldRepetitionType.OPTIONAL;
  }

  int maxRepetition() {
    return elements.size() / 2;
  }

  int maxDefinition() {
    return (int)
        elements.stream()
            .filter(element -> element.getRepetition_type() != FieldRepetitionType.REQUIRED)
            .count();
  }

  private static SchemaElement element(NestedField field) {
    return new SchemaElement(field.name())
        .setField_id(field.fieldId())
        .setRepetition_type(
            field.isOptional() ? FieldRepetitionType.OPTIONAL : FieldRepetitionType.REQUIRED);
  }

  private static SchemaElement leaf(NestedField field) {
    SchemaElement element = element(field);
    TimeUnit micros = TimeUnit.MICROS(new MicroSeconds());
    return switch (field.type().typeId()) {
      case BOOLEAN -> element.setType(Type.BOOLEAN);
      case INTEGER -> element.setType(Type.INT32);
      case LONG -> element.setType(Type.INT64);
      case FLOAT -> element.setType(Type.FLOAT);
      case DOUBLE -> element.setType(Type.DOUBLE);
      case BINARY -> element.setType(Type.BYTE_ARRAY);
      case DECIMAL -> decimal(element, (Types.DecimalType) field.type());
      case STRING ->
          element
              .setType(Type.BYTE_ARRAY)
              .setConverted_type(ConvertedType.UTF8)
              .setLogicalType(LogicalType.STRING(new StringType()));
      case DATE ->
          element
              .setType(Type.INT32)
              .setConverted_type(ConvertedType.DATE)
              .setLogicalType(LogicalType.DATE(new DateType()));
      case TIME ->
          element
              .setType(Type.INT64)
              .setConverted_type(ConvertedType.TIME_MICROS)
              .setLogicalType(LogicalType.TIME(new TimeType(false, micros)));
      case TIMESTAMP ->
          element
              .setType(Type.INT64)
              .setConverted_type(ConvertedType.TIMESTAMP_MICROS)
              .setLogicalType(
                  LogicalType.TIMESTAMP(
                      new TimestampType(
                          ((Types.TimestampType) field.type()).shouldAdjustToUTC(), micros)));
      case UUID ->
          element
              .setType(Type.FIXED_LEN_BYTE_ARRAY)
              .setType_length(16)
              .setLogicalType(LogicalType.UUID(new UUIDType()));
      default -> throw new IllegalArgumentException("No column has the type " + field.type());
    };
  }

  private static SchemaElement decimal(SchemaElement element, Types.DecimalType type) {
    if (type.precision() > 18) {
      element
          .setType(Type.FIXED_LEN_BYTE_ARRAY)
          .setType_length(TypeUtil.decimalRequiredBytes(type.precision()));
    } else {
      element.setType(type.precision() > 9 ? Type.INT64 : Type.INT32);
    }
    return element
        .setConverted_type(ConvertedType.DECIMAL)
        .setPrecision(type.precision())
        .setScale(type.scale())
        .setLogicalType(LogicalType.DECIMAL(new DecimalType(type.scale(), type.precision())));
  }
}
