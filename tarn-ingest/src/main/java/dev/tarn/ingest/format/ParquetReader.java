package dev.tarn.ingest.format;

import dev.tarn.core.type.DataType;
import dev.tarn.ingest.convert.TimeText;
import dev.tarn.ingest.option.EpochUnit;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.Notices;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.IdentityHashMap;
import java.util.NoSuchElementException;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** Reads a Parquet file, one row group at a time. */
final class ParquetReader extends RowReader {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;

  private final ParquetFileReader file;
  private final MessageType schema;
  private final Notices notices;
  private final IdentityHashMap<Type, DataType> types = new IdentityHashMap<>();
  private Supplier<Group> rows =
      () -> {
        throw new NoSuchElementException();
      };
  private long rowsLeft;

  ParquetReader(Path path, Notices notices) throws IOException {
    this.notices = notices;
    try {
      this.file =
          ParquetFileReader.open(
              new LocalInputFile(path),
              ParquetReadOptions.builder(new PlainParquetConfiguration()).build());
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
      throw new IOException("it is not a whole Parquet file", e);
    }
    this.schema = file.getFileMetaData().getSchema();
  }

  @Override
  protected boolean read(InputRecord record) throws IOException {
    try {
      while (rowsLeft == 0) {
        PageReadStore pages = file.readNextRowGroup();
        if (pages == null) {
          return false;
        }
        rowsLeft = pages.getRowCount();
        rows =
            new ColumnIOFactory()
                    .getColumnIO(schema)
                    .getRecordReader(pages, new GroupRecordConverter(schema))
                ::read;
      }
      rowsLeft--;
      addStruct(record, rows.get());
      return true;
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
      // A row group is unpacked whole, at the sizes that it claims.
      throw new IOException(
          "its Parquet data cannot be read at row " + line() + ": " + e.getMessage(), e);
    }
  }

  private int addStruct(InputRecord record, Group group) {
    int node = record.add(NodeKind.OBJECT);
    for (int field = 0; field < group.getType().getFieldCount(); field++) {
      Type type = group.getType().getType(field);
      int member = addField(record, group, field);
      record.setName(member, Name.of(type.getName()));
      record.declare(member, types.computeIfAbsent(type, ParquetTypes::ofField));
    }
    record.close(node);
    return node;
  }

  private int addField(InputRecord record, Group group, int field) {
    int count = group.getFieldRepetitionCount(field);
    if (!group.getType().getType(field).isRepetition(Type.Repetition.REPEATED)) {
      return count == 0 ? record.add(NodeKind.NULL) : addValue(record, group, field, 0);
    }
    int node = record.add(NodeKind.ARRAY);
    for (int index = 0; index < count; index++) {
      addValue(record, group, field, index);
    }
    record.close(node);
    return node;
  }

  private int addValue(InputRecord record, Group group, int field, int index) {
    Type type = group.getType().getType(field);
    if (type.isPrimitive()) {
      return addPrimitive(record, group, field, index, type.asPrimitiveType());
    }
    Group value = group.getGroup(field, index);
    GroupType shape = value.getType();
    boolean map = ParquetTypes.isMap(shape);
    if (!map && !ParquetTypes.wrapsItems(shape)) {
      return ParquetTypes.isList(shape) ? addField(record, value, 0) : addStruct(record, value);
    }
    int node = record.add(map ? NodeKind.OBJECT : NodeKind.ARRAY);
    for (int item = 0; item < value.getFieldRepetitionCount(0); item++) {
      Group entry = value.getGroup(0, item);
      if (map) {
        InputRecord key = new InputRecord();
        record.setName(
            addField(record, entry, 1), Name.of(JsonText.plain(key, addField(key, entry, 0))));
      } else {
        addField(record, entry, 0);
      }
    }
    record.close(node);
    return node;
  }

  private int addPrimitive(
      InputRecord record, Group group, int field, int index, PrimitiveType primitive) {
    int node = record.add(NodeKind.NULL);
    switch (primitive.getPrimitiveTypeName()) {
      case BOOLEAN ->
          record.setNumber(node, NodeKind.BOOLEAN, group.getBoolean(field, index) ? 1 : 0);
      case FLOAT -> TypedValues.setFloat(record, node, group.getFloat(field, index));
      case DOUBLE -> TypedValues.setDouble(record, node, group.getDouble(field, index));
      case INT32 -> {
        int value = group.getInteger(field, index);
        setWhole(
            record,
            node,
            primitive,
            ParquetTypes.isUnsigned(primitive) ? Integer.toUnsignedLong(value) : value);
      }
      case INT64 -> setWhole(record, node, primitive, group.getLong(field, index));
      case INT96 -> {
        ByteBuffer bytes =
            group.getInt96(field, index).toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
        TypedValues.setTime(
            record, node, DataType.TIMESTAMP, EpochUnit.NANOS, bytes.getLong(), notices);
        long day = (bytes.getInt() - JULIAN_DAY_OF_1970) * TimeText.MICROS_PER_DAY;
        record.setNumber(node, NodeKind.TIMESTAMP, day + record.number(node));
      }
      default -> setBytes(record, node, primitive, group.getBinary(field, index).getBytes());
    }
    return node;
  }

  private void setWhole(InputRecord record, int node, PrimitiveType primitive, long value) {
    LogicalTypeAnnotation logical = primitive.getLogicalTypeAnnotation();
    if (logical instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
      TypedValues.setDecimal(record, node, BigInteger.valueOf(value), decimal.getScale());
    } else if (logical instanceof LogicalTypeAnnotation.TimeLogicalTypeAnnotation time) {
      TypedValues.setTime(
          record, node, DataType.TIME, EpochUnit.valueOf(time.getUnit().name()), value, notices);
    } else if (logical instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation time) {
      TypedValues.setTime(
          record,
          node,
          ParquetTypes.of(primitive),
          EpochUnit.valueOf(time.getUnit().name()),
          value,
          notices);
    } else if (value < 0 && ParquetTypes.isUnsigned(primitive)) {
      record.setText(node, NodeKind.NUMBER, Long.toUnsignedString(value));
    } else {
      boolean date = logical instanceof LogicalTypeAnnotation.DateLogicalTypeAnnotation;
      record.setNumber(node, date ? NodeKind.DATE : NodeKind.LONG, value);
    }
  }

  private static void setBytes(
      InputRecord record, int node, PrimitiveType primitive, byte[] value) {
    if (primitive.getLogicalTypeAnnotation()
        instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
      TypedValues.setDecimal(record, node, new BigInteger(value), decimal.getScale());
      return;
    }
    switch (ParquetTypes.of(primitive).kind()) {
      // Decoding keeps bytes that are not UTF-8 out of the table.
      case STRING, JSON ->
          record.setText(node, NodeKind.STRING, EncodingGuard.readable(value, 0, value.length));
      case UUID -> {
        ByteBuffer halves = ByteBuffer.wrap(value);
        record.setText(
            node, NodeKind.STRING, new UUID(halves.getLong(), halves.getLong()).toString());
      }
      default -> record.setBytes(node, NodeKind.BYTES, value);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
