package dev.tarn.kudu.write;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import dev.tarn.kudu.client.ClientInternals;
import dev.tarn.kudu.read.KuduSnapshot;
import dev.tarn.kudu.schema.KuduTypes;
import dev.tarn.kudu.schema.Mapping.Place;
import dev.tarn.kudu.value.Key;
import dev.tarn.kudu.value.ValueCodec;
import java.math.BigDecimal;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.kudu.Type;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.PartialRow;
import org.jspecify.annotations.Nullable;

/** Turns the rows of one batch into Kudu's operations. */
final class RowEncoder {
  private static final int MAX_LONG_DIGITS = 18;
  private static final int DECIMAL_BYTES = 16;

  // A request beyond Kudu's limit on messages would fail as a whole, and not for its one row.
  private static final int MAX_ROW_BYTES = 32 << 20;

  private final KuduSnapshot target;
  private final ChangeBatch batch;
  private final Rejections rejections;
  private final Place[] places;
  private final Setter[] setters;
  private final BitSet[] absent;

  /** Thrown for a row that cannot be sent. */
  static final class Refused extends Exception {
    private final transient Rejection rejection;

    Refused(Rejection rejection) {
      super(null, null, false, false);
      this.rejection = rejection;
    }

    Rejection rejection() {
      return rejection;
    }
  }

  /** Sets a cell that is not NULL, and gives its length if that varies. */
  private interface Setter {
    int set(PartialRow out, int row);
  }

  RowEncoder(KuduSnapshot target, ChangeBatch batch) {
    this.target = target;
    this.batch = batch;
    this.rejections = new Rejections(target, this::value);
    this.places = target.mapping().places().toArray(Place[]::new);
    this.setters = new Setter[places.length];
    this.absent = new BitSet[places.length];
    for (int i = 0; i < places.length; i++) {
      setters[i] = setter(places[i], batch.vector(i));
      absent[i] = batch.absentRows(i);
    }
  }

  ChangeBatch batch() {
    return batch;
  }

  Rejections rejections() {
    return rejections;
  }

  /** A cell as a new row would have it. */
  @Nullable Object value(int column, int row) {
    Column declared = places[column].column();
    return absent[column].get(row)
        ? declared.defaultValue()
        : Vectors.get(declared.type(), batch.vector(column), row);
  }

  boolean isAbsent(int column, int row) {
    return absent[column].get(row);
  }

  /** Kudu refuses an update that sets nothing, without saying whether the row is there. */
  boolean setsNothing(Mutation mutation) {
    if (mutation.sent() != Operation.UPDATE) {
      return false;
    }
    for (int i = 0; i < places.length; i++) {
      if (!places[i].stored().isKey() && !absent[i].get(mutation.row())) {
        return false;
      }
    }
    return true;
  }

  Mutation encode(int row) throws Refused {
    Operation asked = batch.operation(row);
    if (asked == Operation.INSERT && target.table().getSchema().hasAutoIncrementingColumn()) {
      throw new Refused(rejections.numberedByKudu(row));
    }
    Column lacking = asked == Operation.INSERT || asked == Operation.UPSERT ? lacking(row) : null;
    if (lacking != null && asked == Operation.INSERT) {
      throw new Refused(rejections.incomplete(row, lacking));
    }
    // Kudu refuses such an upsert even where the row is stored.
    Operation sent = lacking == null ? asked : Operation.UPDATE;
    KuduTable table = target.table();
    org.apache.kudu.client.Operation request =
        switch (sent) {
          case INSERT -> table.newInsert();
          case UPDATE -> table.newUpdate();
          case UPSERT -> table.newUpsert();
          case DELETE, DELETE_IF_PRESENT, MOVE_FROM -> table.newDelete();
        };
    long bytes = table.getSchema().getRowSize();
    boolean keyOnly = sent.usesOnlyKey();
    for (int i = 0; i < places.length; i++) {
      if (places[i].inKey() || !(keyOnly || absent[i].get(row))) {
        bytes += set(request.getRow(), i, row, keyOnly);
      }
    }
    if (bytes > MAX_ROW_BYTES) {
      throw new Refused(rejections.beyondLimits(row, "the row has " + bytes + " bytes"));
    }
    Key key = target.mapping().keyOf(column -> value(column, row));
    return new Mutation(row, key, sent, request, lacking, (int) bytes);
  }

  private @Nullable Column lacking(int row) {
    for (int i = 0; i < places.length; i++) {
      if (absent[i].get(row)) {
        Column column = places[i].column();
        if (!column.nullable() && column.defaultValue() == null && !places[i].inKey()) {
          return column;
        }
      }
    }
    return null;
  }

  private int set(PartialRow out, int position, int row, boolean keyOnly) throws Refused {
    Place place = places[position];
    Column column = place.column();
    try {
      if (place.encodedKey() >= 0) {
        out.addBinary(
            place.encodedKey(),
            ValueCodec.encodeKey(List.of(column), Collections.singletonList(value(position, row))));
        if (keyOnly) {
          return 0;
        }
      }
      boolean isNull = batch.vector(position).isNull(row);
      Object fallback = isNull ? value(position, row) : null;
      if (place.nullFlag() >= 0) {
        out.addByte(place.nullFlag(), (byte) (isNull && fallback == null ? 1 : 0));
        fallback = isNull && fallback == null ? KuduTypes.placeholder(column.type()) : fallback;
      }
      if (!isNull) {
        return setters[position].set(out, row);
      }
      if (fallback != null) {
        out.addObject(place.index(), KuduTypes.toKudu(column.type(), fallback));
      } else if (place.stored().isNullable()) {
        out.setNull(place.index());
      } else {
        throw new Refused(rejections.nullRefused(row, place));
      }
      return 0;
    } catch (IllegalArgumentException e) {
      throw new Refused(rejections.beyondLimits(row, column.name() + ": " + e.getMessage()));
    }
  }

  private static Setter setter(Place place, FieldVector vector) {
    int index = place.index();
    DataType type = place.column().type();
    Type stored = place.stored().getType();
    if (stored == Type.INT64 || stored == Type.UNIXTIME_MICROS) {
      return (out, row) -> {
        out.addLong(index, vector.getDataBuffer().getLong((long) row * Long.BYTES));
        return 0;
      };
    }
    if (stored == Type.INT32) {
      return (out, row) -> {
        out.addInt(index, vector.getDataBuffer().getInt((long) row * Integer.BYTES));
        return 0;
      };
    }
    if (stored == Type.STRING && vector instanceof VarCharVector text) {
      return (out, row) -> {
        byte[] bytes = text.get(row);
        out.addStringUtf8(index, bytes);
        return bytes.length;
      };
    }
    if (stored == Type.DECIMAL && type.precision() <= MAX_LONG_DIGITS) {
      return (out, row) -> {
        long unscaled = vector.getDataBuffer().getLong((long) row * DECIMAL_BYTES);
        out.addDecimal(index, BigDecimal.valueOf(unscaled, type.scale()));
        return 0;
      };
    }
    return (out, row) -> {
      Object value = KuduTypes.toKudu(type, requireNonNull(Vectors.get(type, vector, row)));
      if (stored == Type.VARCHAR) {
        checkLength((String) value, place.stored().getTypeAttributes().getLength());
        ClientInternals.setVarchar(out, index, Values.bytes(value));
      } else {
        out.addObject(index, value);
      }
      return value instanceof byte[] bytes
          ? bytes.length
          : value instanceof String s ? s.length() : 0;
    };
  }

  // Kudu does not check it.
  private static void checkLength(String text, int limit) {
    int length = text.codePointCount(0, text.length());
    if (length > limit) {
      throw new IllegalArgumentException(
          length + " characters do not fit in VARCHAR(" + limit + ")");
    }
  }
}
