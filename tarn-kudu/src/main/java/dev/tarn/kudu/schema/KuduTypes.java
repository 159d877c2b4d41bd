package dev.tarn.kudu.schema;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.kudu.value.ValueCodec;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.UUID;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.ColumnSchema.ColumnSchemaBuilder;
import org.apache.kudu.Type;
import org.apache.kudu.util.DecimalUtil;

/**
 * Tarn's types and values as Kudu's, and back. A type that Kudu lacks is kept in one that it has.
 */
public final class KuduTypes {
  private KuduTypes() {}

  private static Type of(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Type.BOOL;
      case TINYINT -> Type.INT8;
      case SMALLINT -> Type.INT16;
      case INT -> Type.INT32;
      case BIGINT, TIME -> Type.INT64;
      case FLOAT -> Type.FLOAT;
      case DOUBLE -> Type.DOUBLE;
      case DECIMAL -> Type.DECIMAL;
      case STRING, JSON, UUID -> Type.STRING;
      case BINARY, LIST -> Type.BINARY;
      case DATE -> Type.DATE;
      case TIMESTAMP, TIMESTAMPTZ -> Type.UNIXTIME_MICROS;
    };
  }

  static DataType of(ColumnSchema column) {
    return switch (column.getType()) {
      case BOOL -> DataType.BOOLEAN;
      case INT8 -> DataType.TINYINT;
      case INT16 -> DataType.SMALLINT;
      case INT32 -> DataType.INT;
      case INT64 -> DataType.BIGINT;
      case FLOAT -> DataType.FLOAT;
      case DOUBLE -> DataType.DOUBLE;
      case DECIMAL ->
          DataType.decimal(
              column.getTypeAttributes().getPrecision(), column.getTypeAttributes().getScale());
      case STRING, VARCHAR -> DataType.STRING;
      case BINARY -> DataType.BINARY;
      case DATE -> DataType.DATE;
      case UNIXTIME_MICROS -> DataType.TIMESTAMP;
    };
  }

  /** Whether a Kudu column can be read as this type. */
  static boolean holds(ColumnSchema column, DataType type) {
    return of(column).equals(type)
        || (type.kind() != DataType.Kind.DECIMAL && of(type) == column.getType());
  }

  public static ColumnSchemaBuilder column(Column column) {
    DataType type = column.type();
    ColumnSchemaBuilder builder = new ColumnSchemaBuilder(column.name(), of(type));
    if (type.kind() == DataType.Kind.DECIMAL) {
      builder.typeAttributes(DecimalUtil.typeAttributes(type.precision(), type.scale()));
    }
    Object fallback = column.defaultValue();
    return builder
        .nullable(column.nullable())
        .defaultValue(fallback == null ? null : toKudu(type, fallback));
  }

  /** A value in the form that the client's methods for any type take. */
  public static Object toKudu(DataType type, Object value) {
    return switch (type.kind()) {
      case TINYINT -> ((Integer) value).byteValue();
      case SMALLINT -> ((Integer) value).shortValue();
      case DATE -> new Day((Integer) value);
      case UUID -> value.toString();
      case BINARY -> Values.bytes(value);
      case LIST -> ValueCodec.encode(type, value);
      default -> value;
    };
  }

  public static Object fromKudu(DataType type, Object value) {
    return switch (type.kind()) {
      case TINYINT, SMALLINT -> ((Number) value).intValue();
      case DATE -> (int) ((java.sql.Date) value).toLocalDate().toEpochDay();
      // A range bound may leave the column at Kudu's least text.
      case UUID -> value.equals("") ? new UUID(0, 0) : UUID.fromString((String) value);
      case BINARY -> ByteBuffer.wrap((byte[]) value);
      case LIST -> requireNonNull(ValueCodec.decode(type, ByteBuffer.wrap((byte[]) value)));
      default -> value;
    };
  }

  /** What a key column holds in place of NULL. */
  public static Object placeholder(DataType type) {
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INT, DATE -> 0;
      case BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ -> 0L;
      case DECIMAL -> BigDecimal.valueOf(0, type.scale());
      case STRING, JSON -> "";
      case BINARY -> ByteBuffer.allocate(0);
      case UUID -> new UUID(0, 0);
      case BOOLEAN, FLOAT, DOUBLE, LIST -> throw new IllegalArgumentException(type.toString());
    };
  }

  static boolean canBeKey(DataType type) {
    return !type.isFloatingPoint()
        && type.kind() != DataType.Kind.BOOLEAN
        && type.kind() != DataType.Kind.LIST;
  }

  /** The client takes a day only as this class, whose own calendar skips some days. */
  private static final class Day extends java.sql.Date {
    private final int days;

    Day(int days) {
      super(0);
      this.days = days;
    }

    @Override
    public LocalDate toLocalDate() {
      return LocalDate.ofEpochDay(days);
    }
  }
}
