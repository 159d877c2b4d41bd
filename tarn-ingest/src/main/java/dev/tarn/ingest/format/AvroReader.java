package dev.tarn.ingest.format;

import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.ingest.convert.ColumnSurvey;
import dev.tarn.ingest.option.EpochUnit;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.Notices;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Reads an Avro container file. */
final class AvroReader extends RowReader {
  private final DataFileStream<Object> file;
  private final Notices notices;
  private final IdentityHashMap<Schema, Optional<DataType>> types = new IdentityHashMap<>();

  AvroReader(InputStream content, Notices notices) throws IOException {
    this.notices = notices;
    try {
      this.file = new DataFileStream<>(content, new GenericDatumReader<>());
    } catch (AvroRuntimeException e) {
      throw new IOException("it is not an Avro file that Tarn can read: " + e.getMessage(), e);
    }
    if (file.getSchema().getType() != Schema.Type.RECORD) {
      throw new IOException("its Avro schema is not a record but " + file.getSchema().getType());
    }
  }

  @Override
  protected boolean read(InputRecord record) throws IOException {
    try {
      if (!file.hasNext()) {
        // The library takes a block that is cut short for the end, but still counts its rows.
        if (file.hasNext()) {
          throw new EOFException("its last block is incomplete");
        }
        return false;
      }
      add(record, file.getSchema(), file.next(), 0);
      return true;
    } catch (AvroRuntimeException
        | IndexOutOfBoundsException
        | UnsupportedOperationException
        | StackOverflowError e) {
      throw new IOException("its Avro data is damaged at row " + line() + ": " + e, e);
    }
  }

  private int add(InputRecord record, Schema declared, @Nullable Object value, int depth)
      throws IOException {
    if (depth > InputRecord.MAX_DEPTH) {
      throw new IOException("row " + line() + " nests deeper than the limit of 128 levels");
    }
    int node = record.add(NodeKind.NULL);
    record.declare(node, types.computeIfAbsent(declared, AvroReader::type).orElse(null));
    if (value == null) {
      return node;
    }
    Schema schema =
        declared.isUnion()
            ? declared.getTypes().get(GenericData.get().resolveUnion(declared, value))
            : declared;
    switch (schema.getType()) {
      case RECORD -> {
        record.setKind(node, NodeKind.OBJECT);
        for (Schema.Field field : schema.getFields()) {
          Object member = ((GenericRecord) value).get(field.pos());
          record.setName(add(record, field.schema(), member, depth + 1), Name.of(field.name()));
        }
      }
      case MAP -> {
        record.setKind(node, NodeKind.OBJECT);
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
          int member = add(record, schema.getValueType(), entry.getValue(), depth + 1);
          record.setName(member, Name.of(entry.getKey().toString()));
        }
      }
      case ARRAY -> {
        record.setKind(node, NodeKind.ARRAY);
        for (Object item : (Collection<?>) value) {
          add(record, schema.getElementType(), item, depth + 1);
        }
      }
      case BOOLEAN -> record.setNumber(node, NodeKind.BOOLEAN, (Boolean) value ? 1 : 0);
      case FLOAT -> TypedValues.setFloat(record, node, (Float) value);
      case DOUBLE -> TypedValues.setDouble(record, node, (Double) value);
      case INT, LONG -> setWhole(record, node, schema, ((Number) value).longValue());
      case BYTES -> setBytes(record, node, schema, Values.bytes(value));
      case FIXED -> setBytes(record, node, schema, ((GenericFixed) value).bytes());
      default -> record.setText(node, NodeKind.STRING, value.toString());
    }
    record.close(node);
    return node;
  }

  private void setWhole(InputRecord record, int node, Schema schema, long value) {
    DataType type = types.computeIfAbsent(schema, AvroReader::type).orElseThrow();
    if (type.isWholeNumber() || type.equals(DataType.DATE)) {
      record.setNumber(node, type.isWholeNumber() ? NodeKind.LONG : NodeKind.DATE, value);
    } else {
      String name = schema.getLogicalType().getName();
      EpochUnit unit =
          name.endsWith("millis")
              ? EpochUnit.MILLIS
              : name.endsWith("micros") ? EpochUnit.MICROS : EpochUnit.NANOS;
      TypedValues.setTime(record, node, type, unit, value, notices);
    }
  }

  private static void setBytes(InputRecord record, int node, Schema schema, byte[] value) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      TypedValues.setDecimal(
          record,
          node,
          value.length == 0 ? BigInteger.ZERO : new BigInteger(value),
          decimal.getScale());
    } else {
      record.setBytes(node, NodeKind.BYTES, value);
    }
  }

  /** Empty for a union of several types, whose values must decide. */
  private static Optional<DataType> type(Schema schema) {
    LogicalType logical = schema.getLogicalType();
    String name = logical == null ? "" : logical.getName();
    if (logical instanceof LogicalTypes.Decimal decimal) {
      return Optional.of(ColumnSurvey.decimalType(decimal.getPrecision(), decimal.getScale()));
    }
    if (name.contains("time")) {
      return Optional.of(
          name.startsWith("time-")
              ? DataType.TIME
              : name.startsWith("local-") ? DataType.TIMESTAMP : DataType.TIMESTAMPTZ);
    }
    return switch (schema.getType()) {
      case UNION -> {
        List<Schema> members =
            schema.getTypes().stream().filter(member -> !member.isNullable()).toList();
        yield members.size() == 1 ? type(members.get(0)) : Optional.empty();
      }
      case NULL -> Optional.empty();
      case ARRAY -> type(schema.getElementType()).map(ColumnSurvey::listType);
      case RECORD, MAP -> Optional.of(DataType.JSON);
      case BOOLEAN -> Optional.of(DataType.BOOLEAN);
      case INT -> Optional.of(name.equals("date") ? DataType.DATE : DataType.INT);
      case LONG -> Optional.of(DataType.BIGINT);
      case FLOAT -> Optional.of(DataType.FLOAT);
      case DOUBLE -> Optional.of(DataType.DOUBLE);
      case BYTES, FIXED -> Optional.of(name.equals("uuid") ? DataType.UUID : DataType.BINARY);
      case STRING, ENUM -> Optional.of(name.equals("uuid") ? DataType.UUID : DataType.STRING);
    };
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
