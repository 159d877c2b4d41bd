package dev.tarn.ingest.format;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.type.DataType;
import dev.tarn.ingest.convert.ColumnSurvey;
import dev.tarn.ingest.convert.ConnectValues;
import dev.tarn.ingest.convert.TimeText;
import dev.tarn.ingest.record.FieldPath;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.util.Objects;

/** StreamSets' record format: a header, and a value whose every field names its type. */
final class SdcRecords {
  private static final Name HEADER = Name.of("header");
  private static final Name VALUES = Name.of("values");
  private static final Name VALUE = Name.of("value");
  private static final Name TYPE = Name.of("type");
  private static final Name PATH = Name.of("sqpath");

  private SdcRecords() {}

  /** Makes the record's value its root, and its header's values its attributes. */
  static void unwrap(InputRecord record) {
    int attributes = record.field(record.field(record.root(), HEADER), VALUES);
    int value = convert(record, record.field(record.root(), VALUE));
    record.setRoot(
        value, record.is(attributes, NodeKind.OBJECT) ? attributes : record.add(NodeKind.OBJECT));
  }

  private static int convert(InputRecord record, int field) {
    int typeName = record.field(field, TYPE);
    if (!record.is(typeName, NodeKind.STRING)) {
      throw RecordException.malformed(
          "The record is not an SDC record, since a field has no type: for plain JSON use --format json");
    }
    String type = record.text(typeName);
    int value = record.field(field, VALUE);
    boolean container = type.equals("MAP") || type.equals("LIST_MAP") || type.equals("LIST");
    if (record.isMissingOrNull(value)) {
      int node = record.add(NodeKind.NULL);
      record.declare(node, container ? null : declaredType(type));
      return node;
    }
    if (container != record.kind(value).isContainer()) {
      throw notOfType(record, value, type);
    }
    return container ? container(record, value, type) : scalar(record, value, type);
  }

  private static int container(InputRecord record, int value, String type) {
    int node = record.add(type.equals("LIST") ? NodeKind.ARRAY : NodeKind.OBJECT);
    for (int child : record.children(value)) {
      int converted = convert(record, child);
      if (!type.equals("LIST")) {
        String name =
            record.is(value, NodeKind.OBJECT) ? record.name(child) : lastStep(record, child);
        record.setName(converted, Name.of(name));
      }
    }
    record.close(node);
    return node;
  }

  private static String lastStep(InputRecord record, int field) {
    String path = Objects.toString(JsonText.plainOrNull(record, record.field(field, PATH)), "");
    try {
      FieldPath steps = FieldPath.parse(path);
      return steps.step(steps.length() - 1);
    } catch (TarnException | IndexOutOfBoundsException e) {
      throw RecordException.malformed(
          "A LIST_MAP's field has the sqpath '%s', which names nothing", path);
    }
  }

  private static int scalar(InputRecord record, int value, String type) {
    int node = record.copy(value);
    DataType declared = declaredType(type);
    record.declare(node, declared);
    String text = JsonText.plain(record, value);
    try {
      switch (type) {
        case "CHAR" -> record.setText(node, NodeKind.CHARACTER, text);
        case "BYTE", "SHORT", "INTEGER", "LONG", "DECIMAL" ->
            record.setText(node, NodeKind.NUMBER, new BigDecimal(text).toString());
        case "FLOAT" ->
            record.setNumber(node, NodeKind.FLOAT, Float.floatToIntBits(Float.parseFloat(text)));
        case "DOUBLE" ->
            record.setNumber(
                node, NodeKind.DOUBLE, Double.doubleToLongBits(Double.parseDouble(text)));
        case "BYTE_ARRAY" ->
            record.setBytes(node, NodeKind.BYTES, ConnectValues.base64(record, value));
        case "DATE" ->
            record.setNumber(
                node, NodeKind.DATE, Math.floorDiv(micros(text), TimeText.MICROS_PER_DAY));
        case "TIME" ->
            record.setNumber(
                node, NodeKind.TIME, Math.floorMod(micros(text), TimeText.MICROS_PER_DAY));
        case "DATETIME" -> record.setNumber(node, NodeKind.TIMESTAMP, micros(text));
        case "ZONED_DATETIME" -> {
          Instant instant = ZonedDateTime.parse(text).toInstant();
          long micros = Math.multiplyExact(instant.getEpochSecond(), 1_000_000);
          record.setNumber(
              node, NodeKind.INSTANT, micros + instant.getLong(ChronoField.MICRO_OF_SECOND));
        }
        default -> {}
      }
    } catch (NumberFormatException | ArithmeticException | DateTimeException e) {
      throw notOfType(record, value, type);
    }
    return node;
  }

  private static long micros(String millis) {
    return Math.multiplyExact(Long.parseLong(millis), 1000);
  }

  private static DataType declaredType(String type) {
    return switch (type) {
      case "BOOLEAN" -> DataType.BOOLEAN;
      case "BYTE" -> DataType.TINYINT;
      case "SHORT" -> DataType.SMALLINT;
      case "INTEGER" -> DataType.INT;
      case "LONG" -> DataType.BIGINT;
      case "FLOAT" -> DataType.FLOAT;
      case "DOUBLE" -> DataType.DOUBLE;
      case "DECIMAL" -> ColumnSurvey.ANY_DECIMAL;
      case "STRING", "CHAR" -> DataType.STRING;
      case "BYTE_ARRAY" -> DataType.BINARY;
      case "DATE" -> DataType.DATE;
      case "TIME" -> DataType.TIME;
      case "DATETIME" -> DataType.TIMESTAMP;
      case "ZONED_DATETIME" -> DataType.TIMESTAMPTZ;
      default -> throw RecordException.malformed("%s is not an SDC type that holds data", type);
    };
  }

  private static RecordException notOfType(InputRecord record, int value, String type) {
    return RecordException.malformed(
        "%s is not of its type, %s", JsonText.shown(record, value), type);
  }
}
