package dev.tarn.ingest.format;

import dev.tarn.core.type.DataType;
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
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;

/**
 * Reads an Avro container file. It walks each row itself, since the library's reader allocates
 * whatever length a damaged row claims.
 */
final class AvroReader extends RowReader {
  private final DataFileStream<InputRecord> file;
  private final Notices notices;
  private final IdentityHashMap<Schema, Optional<DataType>> types = new IdentityHashMap<>();
  private long rowBytes;

  AvroReader(InputStream content, Notices notices) throws IOException {
    this.notices = notices;
    try {
      this.file = new DataFileStream<>(content, new RowWalk());
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
      throw new IOException("it is not an Avro file that Tarn can read: " + e.getMessage(), e);
    }
    if (file.getSchema().getType() != Schema.Type.RECORD) {
      throw new IOException("its Avro schema is not a record but " + file.getSchema().getType());
    }
  }

  private final class RowWalk implements DatumReader<InputRecord> {
    @Override
    public void setSchema(Schema schema) {}

    @Override
    public InputRecord read(InputRecord record, Decoder in) throws IOException {
      rowBytes = 0;
      add(record, file.getSchema(), in, 0);
      return record;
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
      file.next(record);
      return true;
    } catch (RuntimeException | OutOfMemoryError e) {
      // A block is unpacked whole, at the size that it claims.
      throw new IOException(
          "its Avro data is damaged or too large at row " + line() + ": " + e.getMessage(), e);
    }
  }

  private int add(InputRecord record, Schema declared, Decoder in, int depth) throws IOException {
    if (depth > InputRecord.MAX_DEPTH) {
      throw new IOException("row " + line() + " nests deeper than the limit of 128 levels");
    }
    int node = record.add(NodeKind.NULL);
    record.declare(node, types.computeIfAbsent(declared, AvroReader::type).orElse(null));
    Schema schema = declared.isUnion() ? declared.getTypes().get(in.readIndex()) : declared;
    switch (schema.getType()) {
      case RECORD -> {
        record.setKind(node, NodeKind.OBJECT);
        for (Schema.Field field : schema.getFields()) {
          setName(record, add(record, field.schema(), in, depth + 1), field.name());
        }
      }
      case MAP -> {
        record.setKind(node, NodeKind.OBJECT);
        for (long left = in.readMapStart(); left > 0; left = left > 1 ? left - 1 : in.mapNext()) {
          String name = text(in);
          setName(record, add(record, schema.getValueType(), in, depth + 1), name);
        }
      }
      case ARRAY -> {
        record.setKind(node, NodeKind.ARRAY);
        for (long left = in.readArrayStart();
            left > 0;
            left = left > 1 ? left - 1 : in.arrayNext()) {
          add(record, schema.getElementType(), in, depth + 1);
        }
      }
      case BOOLEAN -> record.setNumber(node, NodeKind.BOOLEAN, in.readBoolean() ? 1 : 0);
      case FLOAT -> TypedValues.setFloat(record, node, in.readFloat());
      case DOUBLE -> TypedValues.setDouble(record, node, in.readDouble());
      case INT -> setWhole(record, node, schema, in.readInt());
      case LONG -> setWhole(record, node, schema, in.readLong());
      case BYTES -> setBytes(record, node, schema, bytes(in, in.readLong()));
      case FIXED -> setBytes(record, node, schema, bytes(in, schema.getFixedSize()));
      case STRING -> record.setText(node, NodeKind.STRING, text(in));
      case ENUM -> {
        String symbol = schema.getEnumSymbols().get(in.readEnum());
        count(symbol.length());
        record.setText(node, NodeKind.STRING, symbol);
      }
      case NULL, UNION -> {}
    }
    record.close(node);
    return node;
  }

  private void setName(InputRecord record, int node, String name) throws IOException {
    count(name.length());
    record.setName(node, Name.of(name));
  }

  private String text(Decoder in) throws IOException {
    byte[] text = bytes(in, in.readLong());
    return EncodingGuard.readable(text, 0, text.length);
  }

  private byte[] bytes(Decoder in, long length) throws IOException {
    count(length);
    byte[] bytes = new byte[(int) length];
    in.readFixed(bytes);
    return bytes;
  }

  private void count(long length) throws IOException {
    if (length < 0 || length > InputRecord.MAX_BYTES - rowBytes) {
      throw new IOException("row " + line() + " is damaged, or longer than the limit of 64 MiB");
    }
    rowBytes += length;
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
