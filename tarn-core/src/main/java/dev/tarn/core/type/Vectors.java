package dev.tarn.core.type;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.SmallIntVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/** The one Arrow form of each type, and access to single cells as {@link Values}. */
public final class Vectors {
  private static final BufferAllocator ALLOCATOR = new RootAllocator();

  private Vectors() {}

  /** The allocator behind every vector, so that any buffer can change hands without a copy. */
  public static BufferAllocator allocator() {
    return ALLOCATOR;
  }

  public static FieldVector create(String name, DataType type) {
    return field(name, type).createVector(ALLOCATOR);
  }

  public static Field field(String name, DataType type) {
    List<Field> children =
        type.kind() == DataType.Kind.LIST ? List.of(field("item", type.itemType())) : List.of();
    Map<String, String> metadata =
        type.kind() == DataType.Kind.UUID ? Map.of("ARROW:extension:name", "arrow.uuid") : null;
    return new Field(name, new FieldType(true, arrowType(type), null, metadata), children);
  }

  private static ArrowType arrowType(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> ArrowType.Bool.INSTANCE;
      case TINYINT -> new ArrowType.Int(8, true);
      case SMALLINT -> new ArrowType.Int(16, true);
      case INT -> new ArrowType.Int(32, true);
      case BIGINT -> new ArrowType.Int(64, true);
      case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case DECIMAL -> new ArrowType.Decimal(type.precision(), type.scale(), 128);
      case STRING, JSON -> ArrowType.Utf8.INSTANCE;
      case BINARY -> ArrowType.Binary.INSTANCE;
      case DATE -> new ArrowType.Date(DateUnit.DAY);
      case TIME -> new ArrowType.Time(TimeUnit.MICROSECOND, 64);
      case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
      case TIMESTAMPTZ -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");
      case UUID -> new ArrowType.FixedSizeBinary(16);
      case LIST -> ArrowType.List.INSTANCE;
    };
  }

  public static @Nullable Object get(DataType type, FieldVector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN, INT, BIGINT, FLOAT, DOUBLE, DECIMAL, DATE, TIME -> vector.getObject(row);
      case TINYINT, SMALLINT -> ((Number) vector.getObject(row)).intValue();
      case STRING, JSON -> new String(((VarCharVector) vector).get(row), StandardCharsets.UTF_8);
      case BINARY -> ByteBuffer.wrap(((VarBinaryVector) vector).get(row));
      case TIMESTAMP, TIMESTAMPTZ -> ((TimeStampVector) vector).get(row);
      case UUID -> {
        ByteBuffer bytes = ByteBuffer.wrap(((FixedSizeBinaryVector) vector).get(row));
        yield new UUID(bytes.getLong(), bytes.getLong());
      }
      case LIST -> {
        ListVector list = (ListVector) vector;
        List<@Nullable Object> items = new ArrayList<>();
        for (int i = list.getElementStartIndex(row); i < list.getElementEndIndex(row); i++) {
          items.add(get(type.itemType(), list.getDataVector(), i));
        }
        yield items;
      }
    };
  }

  /** Sets a cell, growing the vector as needed. Rows must be set in ascending order. */
  public static void set(DataType type, FieldVector vector, int row, @Nullable Object value) {
    if (value == null) {
      vector.setNull(row);
      return;
    }
    switch (type.kind()) {
      case BOOLEAN -> ((BitVector) vector).setSafe(row, (Boolean) value ? 1 : 0);
      case TINYINT -> ((TinyIntVector) vector).setSafe(row, (Integer) value);
      case SMALLINT -> ((SmallIntVector) vector).setSafe(row, (Integer) value);
      case INT -> ((IntVector) vector).setSafe(row, (Integer) value);
      case BIGINT -> ((BigIntVector) vector).setSafe(row, (Long) value);
      case FLOAT -> ((Float4Vector) vector).setSafe(row, (Float) value);
      case DOUBLE -> ((Float8Vector) vector).setSafe(row, (Double) value);
      case DECIMAL -> ((DecimalVector) vector).setSafe(row, (BigDecimal) value);
      case STRING, JSON -> ((VarCharVector) vector).setSafe(row, Values.bytes(value));
      case BINARY -> ((VarBinaryVector) vector).setSafe(row, Values.bytes(value));
      case DATE -> ((DateDayVector) vector).setSafe(row, (Integer) value);
      case TIME -> ((TimeMicroVector) vector).setSafe(row, (Long) value);
      case TIMESTAMP, TIMESTAMPTZ -> ((TimeStampVector) vector).setSafe(row, (Long) value);
      case UUID -> ((FixedSizeBinaryVector) vector).setSafe(row, Values.bytes(value));
      case LIST -> {
        ListVector list = (ListVector) vector;
        List<?> items = (List<?>) value;
        int start = list.startNewValue(row);
        for (int i = 0; i < items.size(); i++) {
          set(type.itemType(), list.getDataVector(), start + i, items.get(i));
        }
        list.endValue(row, items.size());
      }
    }
  }
}
