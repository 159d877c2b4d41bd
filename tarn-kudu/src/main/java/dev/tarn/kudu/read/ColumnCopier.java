package dev.tarn.kudu.read;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import dev.tarn.kudu.client.ClientInternals.RawColumn;
import dev.tarn.kudu.schema.KuduTypes;
import dev.tarn.kudu.schema.Mapping.Place;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.UUID;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.kudu.Type;
import org.apache.kudu.util.Slice;
import org.jspecify.annotations.Nullable;

/** Copies the columns of a response into vectors, most of them as whole buffers. */
final class ColumnCopier {
  private static final int DECIMAL_BYTES = 16;

  private ColumnCopier() {}

  /** {@code nullFlags} is the key's companion column, if it has one. */
  static FieldVector copy(Place place, RawColumn raw, @Nullable RawColumn nullFlags, int rows) {
    Column column = place.column();
    DataType stored =
        switch (column.type().kind()) {
          case UUID -> DataType.STRING;
          case LIST -> DataType.BINARY;
          default -> column.type();
        };
    FieldVector vector = Vectors.create(column.name(), stored);
    try {
      if (vector instanceof BaseVariableWidthVector variable) {
        copyVariable(place, raw, variable, rows);
      } else {
        copyFixed(place, raw.data(), (BaseFixedWidthVector) vector, rows);
      }
      copyValidity(place, raw, nullFlags, vector.getValidityBuffer(), rows);
      vector.setValueCount(rows);
    } catch (RuntimeException e) {
      vector.close();
      throw e;
    }
    return stored.equals(column.type()) ? vector : decode(column, stored, vector);
  }

  /** The rows where a column of single bytes is not 0. */
  static BitSet marked(RawColumn raw, int rows) {
    BitSet marked = new BitSet();
    ByteBuffer bytes = bytes(raw.data());
    for (int row = 0; row < rows; row++) {
      marked.set(row, bytes.get(row) != 0);
    }
    return marked;
  }

  private static void copyFixed(Place place, Slice data, BaseFixedWidthVector vector, int rows) {
    vector.allocateNew(rows);
    ArrowBuf target = vector.getDataBuffer();
    ByteBuffer source = bytes(data);
    int width = place.stored().getTypeSize();
    if (place.stored().getType() == Type.BOOL) {
      for (int row = 0; row < rows; row++) {
        BitVectorHelper.setValidityBit(target, row, source.get(row) == 0 ? 0 : 1);
      }
    } else if (width == vector.getTypeWidth()) {
      target.setBytes(0, data.getRawArray(), data.getRawOffset(), (long) rows * width);
    } else {
      // Kudu keeps a small decimal in 4 or 8 bytes.
      for (int row = 0; row < rows; row++) {
        long unscaled =
            width == Long.BYTES ? source.getLong(row * width) : source.getInt(row * width);
        target.setLong((long) row * DECIMAL_BYTES, unscaled);
        target.setLong((long) row * DECIMAL_BYTES + Long.BYTES, unscaled >> (Long.SIZE - 1));
      }
    }
  }

  private static void copyVariable(
      Place place, RawColumn raw, BaseVariableWidthVector vector, int rows) {
    Slice offsets = raw.data();
    Slice content = raw.variableData();
    int length = bytes(offsets).getInt(rows * Integer.BYTES);
    if (place.stored().getType() != Type.BINARY) {
      checkText(place, content, length);
    }
    vector.allocateNew(length, rows);
    vector
        .getOffsetBuffer()
        .setBytes(0, offsets.getRawArray(), offsets.getRawOffset(), (rows + 1L) * Integer.BYTES);
    vector.getDataBuffer().setBytes(0, content.getRawArray(), content.getRawOffset(), length);
    vector.setLastSet(rows - 1);
  }

  // Kudu stores whatever bytes a client sends as text.
  private static void checkText(Place place, Slice content, int length) {
    byte[] bytes = content.getRawArray();
    int start = content.getRawOffset();
    int all = 0;
    for (int i = start; i < start + length; i++) {
      all |= bytes[i];
    }
    try {
      if (all < 0) {
        StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, start, length));
      }
    } catch (CharacterCodingException e) {
      throw foreignValue(place.column(), e);
    }
  }

  private static void copyValidity(
      Place place, RawColumn raw, @Nullable RawColumn nullFlags, ArrowBuf validity, int rows) {
    long length = BitVectorHelper.getValidityBufferSize(rows);
    if (place.stored().isNullable()) {
      Slice bits = raw.nonNullBits();
      validity.setBytes(0, bits.getRawArray(), bits.getRawOffset(), length);
    } else {
      validity.setOne(0L, length);
    }
    if (nullFlags != null) {
      marked(nullFlags, rows).stream().forEach(row -> BitVectorHelper.unsetBit(validity, row));
    }
  }

  private static FieldVector decode(Column column, DataType stored, FieldVector source) {
    FieldVector target = Vectors.create(column.name(), column.type());
    try (source) {
      for (int row = 0; row < source.getValueCount(); row++) {
        Object cell = Vectors.get(stored, source, row);
        if (cell != null) {
          cell =
              KuduTypes.fromKudu(column.type(), cell instanceof String ? cell : Values.bytes(cell));
        }
        Vectors.set(column.type(), target, row, cell);
      }
      target.setValueCount(source.getValueCount());
      return target;
    } catch (RuntimeException e) {
      target.close();
      throw foreignValue(column, e);
    }
  }

  private static TarnException foreignValue(Column column, Exception cause) {
    return new TarnException(
        ErrorCode.DATA_DAMAGED,
        cause,
        "Another client has stored bytes in the Kudu column %s that are no valid %s: correct or"
            + " delete those rows with that client",
        column.name(),
        column.type());
  }

  private static ByteBuffer bytes(Slice slice) {
    return ByteBuffer.wrap(slice.getRawArray(), slice.getRawOffset(), slice.length())
        .slice()
        .order(ByteOrder.LITTLE_ENDIAN);
  }
}
