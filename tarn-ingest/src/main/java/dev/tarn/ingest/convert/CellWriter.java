package dev.tarn.ingest.convert;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.type.DataType;
import dev.tarn.core.type.DataType.Kind;
import dev.tarn.core.type.Vectors;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonParser;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.record.Spellings;
import java.math.BigDecimal;
import java.util.UUID;
import org.apache.arrow.vector.BaseVariableWidthVector;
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
import org.jspecify.annotations.Nullable;

/** Converts nodes straight into the vectors of one column. */
public final class CellWriter {

  private final String column;
  private final DataType type;
  private final Signs signs;
  private final Notices notices;
  private final boolean base64Decimals;
  private final Numbers numbers = new Numbers();
  private final Times times;
  private final @Nullable CellWriter items;

  public CellWriter(String column, DataType type, IngestOptions options, Notices notices) {
    this.column = column;
    this.type = type;
    this.signs = new Signs(column, type, options, notices);
    this.notices = notices;
    this.base64Decimals = options.decimalMode() == IngestOptions.DecimalMode.PRECISE;
    this.times = new Times(column, type, options, notices);
    this.items =
        type.kind() == Kind.LIST ? new CellWriter(column, type.itemType(), options, notices) : null;
  }

  /** Fails with a {@link RecordException} that says why the value does not fit. */
  public void write(
      InputRecord record,
      int node,
      Convention convention,
      Spellings spellings,
      FieldVector vector,
      int row) {
    NodeKind kind = record.kind(node);
    if (kind == NodeKind.NULL || (kind.isText() && meansNull(record, node))) {
      vector.setNull(row);
      return;
    }
    if (kind == NodeKind.OBJECT && convention.isDebezium() && type.kind() != Kind.JSON) {
      BigDecimal decimal = ConnectValues.variableScaleDecimal(record, node);
      if (decimal != null) {
        record.setText(node, NodeKind.NUMBER, decimal.toPlainString());
      }
    }
    if (convention == Convention.DEBEZIUM_MYSQL && !type.isTimestamp()) {
      signs.settle(record, node, convention);
    }
    switch (type.kind()) {
      case STRING -> writeString(record, node, convention, (VarCharVector) vector, row);
      case BIGINT -> ((BigIntVector) vector).setSafe(row, numbers.whole(record, node, spellings));
      case INT -> ((IntVector) vector).setSafe(row, narrow(record, node, spellings, 32));
      case SMALLINT -> ((SmallIntVector) vector).setSafe(row, narrow(record, node, spellings, 16));
      case TINYINT -> ((TinyIntVector) vector).setSafe(row, narrow(record, node, spellings, 8));
      case DOUBLE ->
          ((Float8Vector) vector)
              .setSafe(row, numbers.floatingPoint(record, node, spellings, type));
      case FLOAT ->
          ((Float4Vector) vector)
              .setSafe(row, (float) numbers.floatingPoint(record, node, spellings, type));
      case DECIMAL ->
          writeDecimal(record, node, convention, spellings, (DecimalVector) vector, row);
      case BOOLEAN -> ((BitVector) vector).setSafe(row, Texts.toBoolean(record, node) ? 1 : 0);
      case DATE ->
          ((DateDayVector) vector)
              .setSafe(row, (int) times.convert(record, node, convention, spellings));
      case TIME ->
          ((TimeMicroVector) vector)
              .setSafe(row, times.convert(record, node, convention, spellings));
      case TIMESTAMP, TIMESTAMPTZ ->
          ((TimeStampVector) vector)
              .setSafe(row, times.convert(record, node, convention, spellings));
      case BINARY -> ((VarBinaryVector) vector).setSafe(row, Texts.toBytes(record, node));
      case UUID -> ((FixedSizeBinaryVector) vector).setSafe(row, Texts.toUuid(record, node));
      case JSON -> Vectors.set(type, vector, row, Texts.toJson(record, node, convention));
      case LIST -> writeList(record, node, convention, spellings, (ListVector) vector, row);
    }
  }

  /** Forgets what was written from a row on, so that the row can be written again. */
  public static void rewind(FieldVector vector, int row) {
    if (vector instanceof BaseVariableWidthVector text) {
      text.setLastSet(Math.min(text.getLastSet(), row - 1));
    } else if (vector instanceof ListVector list && list.getLastSet() >= row) {
      rewind(list.getDataVector(), list.getElementStartIndex(row));
      list.setLastSet(row - 1);
    }
  }

  /** Says that the column's type was guessed from a log that does not give its sign. */
  public void distrustSign() {
    signs.distrustColumn();
  }

  /** Ends the run if the column's numbers seem to count in another unit of time. */
  public void checkTimeUnit() {
    times.checkUnit();
  }

  private boolean meansNull(InputRecord record, int node) {
    if (type.kind() == Kind.STRING) {
      return false;
    }
    if ((type.isTimestamp() || type.kind() == Kind.DATE) && Texts.isZeroDate(record, node)) {
      notices.count("Zero dates of " + column + " that became NULL");
      return true;
    }
    if (record.kind(node) != NodeKind.CELL || !Texts.meansNull(record, node)) {
      return false;
    }
    if (!record.text(node).isBlank()) {
      notices.count("Cells of " + column + " that said " + record.text(node) + " and became NULL");
    }
    return true;
  }

  private int narrow(InputRecord record, int node, Spellings spellings, int bits) {
    long value = numbers.whole(record, node, spellings);
    if (value >> (bits - 1) != value >> 63) {
      throw Numbers.tooLarge();
    }
    return (int) value;
  }

  private static void writeString(
      InputRecord record, int node, Convention convention, VarCharVector vector, int row) {
    switch (record.kind(node)) {
      case STRING, CELL, CHARACTER, NUMBER ->
          vector.setSafe(
              row, record.bytes(), record.start(node), record.end(node) - record.start(node));
      case OBJECT, ARRAY ->
          throw RecordException.invalid("a list or a map needs a list or JSON column");
      case BYTES -> throw RecordException.invalid("bytes need a BINARY column");
      default -> {
        // MySQL's TIME is a duration of up to 838 hours, which only text can hold.
        if (convention == Convention.PLAIN && record.kind(node).isTime()) {
          throw RecordException.invalid("a date or a time needs a column of its own type");
        }
        Vectors.set(DataType.STRING, vector, row, JsonText.plain(record, node));
      }
    }
  }

  private void writeDecimal(
      InputRecord record,
      int node,
      Convention convention,
      Spellings spellings,
      DecimalVector vector,
      int row) {
    DataType declared = record.declaredType(node);
    if (convention.isDebezium()
        && base64Decimals
        && declared == null
        && record.kind(node) == NodeKind.STRING) {
      long digits = ConnectValues.shortDecimal(record, node);
      int precision = Math.min(type.precision(), PlainNumber.MAX_DIGITS);
      if (digits != ConnectValues.NOT_SHORT
          && Math.abs(digits) < PlainNumber.powerOfTen(precision)) {
        vector.setSafe(row, digits);
      } else {
        Numbers.writeDecimal(ConnectValues.decimal(record, node, type.scale()), vector, row);
      }
    } else {
      numbers.writeDecimal(record, node, spellings, vector, row);
    }
  }

  private void writeList(
      InputRecord record,
      int node,
      Convention convention,
      Spellings spellings,
      ListVector vector,
      int row) {
    boolean spelled =
        record.kind(node).isText() && record.text(node).stripLeading().startsWith("[");
    int list = spelled ? new JsonParser(record).parseText(node) : node;
    if (record.kind(list) != NodeKind.ARRAY) {
      throw RecordException.invalid("it is not a list such as [1, 2]");
    }
    int start = vector.startNewValue(row);
    int count = 0;
    for (int item = record.firstChild(list);
        item != InputRecord.NONE;
        item = record.nextChild(list, item)) {
      requireNonNull(items)
          .write(record, item, convention, spellings, vector.getDataVector(), start + count++);
    }
    vector.endValue(row, count);
  }
}
