package dev.tarn.server.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import dev.tarn.server.postgres.protocol.Replies;
import io.netty.buffer.ByteBuf;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the cells of a result are sent: a type for each, as text or in binary. */
public final class RowFormat {
  private final List<String> names;
  private final List<WireType> types;
  private final boolean[] binary;
  private final TextValues texts;

  /** {@code formats} has a code for each column, one for all, or none for text. */
  public RowFormat(List<ResultColumn> columns, List<WireType> types, int[] formats, ZoneId zone) {
    this.names = columns.stream().map(ResultColumn::name).toList();
    this.types = types;
    this.binary = binary(formats, types.size());
    this.texts = new TextValues(zone);
  }

  public static List<WireType> typesOf(List<ResultColumn> columns) {
    return columns.stream().map(column -> WireType.carrying(column.type())).toList();
  }

  /** Whether each of so many values is in binary. */
  public static boolean[] binary(int[] formats, int count) {
    if (formats.length > 1 && formats.length != count) {
      throw new TarnException(
          ErrorCode.INVALID_QUERY, "%d formats were given for %d values", formats.length, count);
    }
    boolean[] binary = new boolean[count];
    for (int i = 0; i < count && formats.length > 0; i++) {
      binary[i] = formats[formats.length == 1 ? 0 : i] != 0;
    }
    return binary;
  }

  public void describe(Replies replies) {
    ByteBuf message = replies.begin('T').writeShort(names.size());
    for (int i = 0; i < names.size(); i++) {
      WireType type = types.get(i);
      Replies.string(message, names.get(i));
      // No table and no column is named as the source.
      message.writeInt(0).writeShort(0);
      message.writeInt(type.oid()).writeShort(type.length()).writeInt(type.modifier());
      message.writeShort(binary[i] ? 1 : 0);
    }
    replies.end();
  }

  /** The current row as its count of cells, and each cell after its length. */
  public void write(Rows rows, ByteBuf out) {
    out.writeShort(binary.length);
    for (int i = 0; i < binary.length; i++) {
      Object value = rows.value(i);
      int start = out.writeInt(-1).writerIndex();
      if (value == null) {
        continue;
      }
      if (binary[i]) {
        writeBinary(i, value, out);
      } else {
        out.writeCharSequence(texts.text(types.get(i), value), UTF_8);
      }
      out.setInt(start - 4, out.writerIndex() - start);
    }
  }

  public @Nullable String text(Rows rows, int column) {
    Object value = rows.value(column);
    return value == null ? null : texts.text(types.get(column), value);
  }

  private void writeBinary(int column, Object value, ByteBuf out) {
    try {
      BinaryValues.write(types.get(column), value, texts, out);
    } catch (ArithmeticException tooEarly) {
      throw new TarnException(
          ErrorCode.VALUE_OUT_OF_RANGE,
          "Column %s holds a time that has no binary form: cast it to STRING",
          names.get(column));
    }
  }
}
