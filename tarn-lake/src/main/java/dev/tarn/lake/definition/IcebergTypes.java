package dev.tarn.lake.definition;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntSupplier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Tarn's types as Iceberg's, and back. */
public final class IcebergTypes {
  private IcebergTypes() {}

  /** The nearest Iceberg type. The items of lists take their field ids from {@code ids}. */
  static Type of(DataType type, IntSupplier ids) {
    return switch (type.kind()) {
      case BOOLEAN -> Types.BooleanType.get();
      case TINYINT, SMALLINT, INT -> Types.IntegerType.get();
      case BIGINT -> Types.LongType.get();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case DECIMAL -> Types.DecimalType.of(type.precision(), type.scale());
      case STRING, JSON -> Types.StringType.get();
      case BINARY -> Types.BinaryType.get();
      case DATE -> Types.DateType.get();
      case TIME -> Types.TimeType.get();
      case TIMESTAMP -> Types.TimestampType.withoutZone();
      case TIMESTAMPTZ -> Types.TimestampType.withZone();
      case UUID -> Types.UUIDType.get();
      case LIST -> Types.ListType.ofOptional(ids.getAsInt(), of(type.itemType(), ids));
    };
  }

  /** The type of a field that was or will be {@code type}, with the same ids for items. */
  static Type changed(Type before, DataType type) {
    return before.isListType()
        ? Types.ListType.ofOptional(
            before.asListType().elementId(),
            changed(before.asListType().elementType(), type.itemType()))
        : of(type, () -> 0);
  }

  /** Whether Tarn stores the one type as the other. */
  static boolean matches(DataType type, Type stored) {
    return stored.isListType()
        ? type.kind() == DataType.Kind.LIST
            && matches(type.itemType(), stored.asListType().elementType())
        : of(type, () -> 0).equals(stored);
  }

  static DataType toTarn(String column, Type type) {
    return find(type)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.UNSUPPORTED_FORMAT,
                    "Another engine gave column %s the type %s, which Tarn cannot read: drop it there",
                    column,
                    type));
  }

  /** Empty if Tarn has no such type. */
  public static Optional<DataType> find(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN,
          INTEGER,
          LONG,
          FLOAT,
          DOUBLE,
          DECIMAL,
          STRING,
          BINARY,
          DATE,
          TIME,
          TIMESTAMP,
          UUID ->
          Optional.of(TypeNames.parse(type.toString()));
      case LIST -> find(type.asListType().elementType()).map(DataType::listOf);
      default -> Optional.empty();
    };
  }

  /** A value of a type other than a list. */
  static Literal<?> literal(Type type, Object value) {
    return Expressions.lit(value).to(type);
  }
}
