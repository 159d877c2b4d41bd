package dev.tarn.ingest.format;

import dev.tarn.core.type.DataType;
import dev.tarn.ingest.convert.ColumnSurvey;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** The column type for each Parquet type. */
final class ParquetTypes {
  private ParquetTypes() {}

  static DataType ofField(Type field) {
    return field.isRepetition(Type.Repetition.REPEATED)
        ? ColumnSurvey.listType(of(field))
        : of(field);
  }

  static DataType of(Type type) {
    if (type.isPrimitive()) {
      return ofPrimitive(type.asPrimitiveType());
    }
    GroupType group = type.asGroupType();
    if (wrapsItems(group)) {
      return ColumnSurvey.listType(ofField(group.getType(0).asGroupType().getType(0)));
    }
    return isList(group) ? ofField(group.getType(0)) : DataType.JSON;
  }

  static boolean isList(GroupType group) {
    return group.getLogicalTypeAnnotation() instanceof ListLogicalTypeAnnotation;
  }

  /** Whether a list has a group around each item. Older writers repeat the item itself. */
  static boolean wrapsItems(GroupType group) {
    if (!isList(group) || group.getType(0).isPrimitive()) {
      return false;
    }
    GroupType repeated = group.getType(0).asGroupType();
    return repeated.getFieldCount() == 1
        && !repeated.getName().equals("array")
        && !repeated.getName().endsWith("_tuple");
  }

  static boolean isMap(GroupType group) {
    return group.getLogicalTypeAnnotation() instanceof MapLogicalTypeAnnotation
        && group.getType(0).asGroupType().getFieldCount() == 2;
  }

  static boolean isUnsigned(PrimitiveType type) {
    return type.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation whole
        && !whole.isSigned();
  }

  private static DataType ofPrimitive(PrimitiveType type) {
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return ColumnSurvey.decimalType(decimal.getPrecision(), decimal.getScale());
    }
    if (logical instanceof TimestampLogicalTypeAnnotation timestamp) {
      return timestamp.isAdjustedToUTC() ? DataType.TIMESTAMPTZ : DataType.TIMESTAMP;
    }
    if (logical instanceof IntLogicalTypeAnnotation whole) {
      return switch (whole.getBitWidth() * (whole.isSigned() ? 1 : 2)) {
        case 8 -> DataType.TINYINT;
        case 16 -> DataType.SMALLINT;
        case 32 -> DataType.INT;
        case 64 -> DataType.BIGINT;
        default -> DataType.decimal(20, 0);
      };
    }
    if (logical instanceof TimeLogicalTypeAnnotation) {
      return DataType.TIME;
    }
    return switch (String.valueOf(logical)) {
      case "STRING", "ENUM" -> DataType.STRING;
      case "JSON" -> DataType.JSON;
      case "UUID" -> DataType.UUID;
      case "DATE" -> DataType.DATE;
      default ->
          switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> DataType.BOOLEAN;
            case INT32 -> DataType.INT;
            case INT64 -> DataType.BIGINT;
            case INT96 -> DataType.TIMESTAMP;
            case FLOAT -> DataType.FLOAT;
            case DOUBLE -> DataType.DOUBLE;
            case BINARY, FIXED_LEN_BYTE_ARRAY -> DataType.BINARY;
          };
    };
  }
}
