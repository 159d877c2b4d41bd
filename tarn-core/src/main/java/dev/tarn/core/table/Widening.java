package dev.tarn.core.table;

import dev.tarn.core.type.DataType;
import dev.tarn.core.type.DataType.Kind;
import java.util.List;
import java.util.UUID;

/** The type changes that leave stored files as they are. */
public final class Widening {
  private Widening() {}

  public static boolean allows(DataType from, DataType to) {
    return switch (from.kind()) {
      case TINYINT, SMALLINT, INT, BIGINT ->
          to.isWholeNumber() && to.kind().compareTo(from.kind()) >= 0;
      case FLOAT -> to.isFloatingPoint();
      case DECIMAL, TIME, TIMESTAMP, TIMESTAMPTZ ->
          to.kind() == from.kind()
              && to.scale() == from.scale()
              && to.precision() >= from.precision();
      case JSON -> to.kind() == Kind.JSON || to.kind() == Kind.STRING;
      case LIST -> to.kind() == Kind.LIST && allows(from.itemType(), to.itemType());
      case BOOLEAN, DOUBLE, STRING, BINARY, DATE, UUID -> from.equals(to);
    };
  }

  /** A value of a narrower type, in the Java form of the wider one. */
  public static Object widen(Object value, DataType to) {
    return switch (to.kind()) {
      case BIGINT -> ((Number) value).longValue();
      case DOUBLE -> ((Number) value).doubleValue();
      case LIST ->
          ((List<?>) value)
              .stream().map(item -> item == null ? null : widen(item, to.itemType())).toList();
      default -> value;
    };
  }
}
