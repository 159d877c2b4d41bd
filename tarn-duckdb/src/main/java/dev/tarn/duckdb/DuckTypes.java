package dev.tarn.duckdb;

import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import dev.tarn.core.type.Values;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Tarn's types as DuckDB spells them. */
public final class DuckTypes {
  private DuckTypes() {}

  /** The name that DuckDB also reports for a result of this type. */
  public static String name(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN, TINYINT, SMALLINT, BIGINT, FLOAT, DOUBLE, DATE, TIME, TIMESTAMP, UUID, JSON ->
          type.kind().name();
      case INT -> "INTEGER";
      case DECIMAL -> type.toString();
      case STRING -> "VARCHAR";
      case BINARY -> "BLOB";
      case TIMESTAMPTZ -> "TIMESTAMP WITH TIME ZONE";
      case LIST -> name(type.itemType()) + "[]";
    };
  }

  public static String cast(String expression, DataType type) {
    return "CAST(" + expression + " AS " + name(type) + ")";
  }

  /** One of {@link Values} as a typed SQL constant. */
  public static String constant(DataType type, @Nullable Object value) {
    return cast(Values.literal(type, value), type);
  }

  static Optional<DataType> storable(String name) {
    if (name.endsWith("[]")) {
      return storable(name.substring(0, name.length() - 2)).map(DataType::listOf);
    }
    return switch (name) {
      case "UTINYINT" -> Optional.of(DataType.SMALLINT);
      case "USMALLINT", "\"NULL\"", "NULL" -> Optional.of(DataType.INT);
      case "UINTEGER" -> Optional.of(DataType.BIGINT);
      case "UBIGINT" -> Optional.of(DataType.decimal(20, 0));
      case "HUGEINT", "UHUGEINT" -> Optional.of(DataType.decimal(38, 0));
      case "TIMESTAMP_S", "TIMESTAMP_MS" -> Optional.of(DataType.TIMESTAMP);
      default -> name.startsWith("ENUM") ? Optional.of(DataType.STRING) : TypeNames.find(name);
    };
  }
}
