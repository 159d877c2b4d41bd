package dev.tarn.ingest.changelog;

import dev.tarn.core.type.DataType;
import dev.tarn.core.type.DataType.Kind;
import dev.tarn.ingest.convert.ColumnSurvey;
import dev.tarn.ingest.convert.ConnectValues;
import dev.tarn.ingest.option.EpochUnit;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import java.math.BigDecimal;
import java.util.Objects;

/** Gives a row's nodes the types and values that its Kafka Connect schema describes. */
final class ConnectSchema {
  private static final Name FIELDS = Name.of("fields");
  private static final Name FIELD = Name.of("field");
  private static final Name TYPE = Name.of("type");
  private static final Name NAME = Name.of("name");
  private static final Name ITEMS = Name.of("items");
  private static final Name PARAMETERS = Name.of("parameters");
  private static final String SOURCE_TYPE = "__debezium.source.column.type";
  private static final DataType UNSIGNED_BIGINT = DataType.decimal(20, 0);

  /**
   * Debezium's numbers for PostgreSQL's infinite timestamps lie beyond this, and none other does.
   */
  private static final long INFINITE = 9_223_372_000_000_000_000L;

  private ConnectSchema() {}

  /** Applies the schema of one of an envelope's fields. */
  static void applyToField(InputRecord record, int envelope, Name name, int row) {
    if (envelope != InputRecord.NONE && record.is(row, NodeKind.OBJECT)) {
      for (int field : record.children(record.field(envelope, FIELDS))) {
        if (record.hasText(record.field(field, FIELD), name)) {
          apply(record, field, row);
        }
      }
    }
  }

  static void apply(InputRecord record, int struct, int row) {
    for (int field : record.children(record.field(struct, FIELDS))) {
      String name = text(record, field, FIELD);
      int value = record.field(row, name);
      if (value != InputRecord.NONE) {
        try {
          convert(record, field, value);
        } catch (NumberFormatException | RecordException e) {
          throw RecordException.invalid(
              "The field %s holds %s, which its schema does not allow",
              name, JsonText.shown(record, value));
        }
      }
    }
  }

  private static void convert(InputRecord record, int schema, int node) {
    String logical = logicalName(record, schema);
    DataType type = type(record, schema, logical);
    record.declare(node, type);
    switch (record.kind(node)) {
      case NUMBER -> convertNumber(record, schema, node, type, logical);
      case STRING -> convertText(record, schema, node, type);
      case ARRAY -> {
        int items = record.field(schema, ITEMS);
        for (int item : items == InputRecord.NONE ? new int[0] : record.children(node)) {
          convert(record, items, item);
        }
      }
      case OBJECT -> {
        BigDecimal decimal =
            type.kind() == Kind.DECIMAL ? ConnectValues.variableScaleDecimal(record, node) : null;
        if (decimal != null) {
          record.setText(node, NodeKind.NUMBER, decimal.toPlainString());
        }
      }
      default -> {}
    }
  }

  private static void convertNumber(
      InputRecord record, int schema, int node, DataType type, String logical) {
    if (type.kind() == Kind.DATE) {
      record.setNumber(node, NodeKind.DATE, Integer.parseInt(record.text(node)));
    } else if (type.kind() == Kind.TIME || type.kind() == Kind.TIMESTAMP) {
      long count = Long.parseLong(record.text(node));
      EpochUnit unit =
          logical.startsWith("Micro")
              ? EpochUnit.MICROS
              : logical.startsWith("Nano") ? EpochUnit.NANOS : EpochUnit.MILLIS;
      long micros =
          count > INFINITE || count < -INFINITE
              ? Long.signum(count) * Long.MAX_VALUE
              : unit.toMicros(count);
      record.setNumber(node, type.kind() == Kind.TIME ? NodeKind.TIME : NodeKind.TIMESTAMP, micros);
    } else if (type.equals(UNSIGNED_BIGINT) && logical.isEmpty()) {
      record.setText(
          node, NodeKind.NUMBER, Long.toUnsignedString(Long.parseLong(record.text(node))));
    } else if (type.equals(DataType.BIGINT) && !parameter(record, schema, SOURCE_TYPE).isEmpty()) {
      // Unlike a number's text, a long is known to have its sign.
      record.setNumber(node, NodeKind.LONG, Long.parseLong(record.text(node)));
    }
  }

  private static void convertText(InputRecord record, int schema, int node, DataType type) {
    if (type.kind() == Kind.DECIMAL && text(record, schema, TYPE).equals("bytes")) {
      int scale = Integer.parseInt(parameter(record, schema, "scale"));
      record.setText(node, NodeKind.NUMBER, ConnectValues.decimal(record, node, scale).toString());
    } else if (type.kind() == Kind.BINARY) {
      record.setBytes(node, NodeKind.BYTES, ConnectValues.base64(record, node));
    } else if (type.kind() == Kind.TIMESTAMPTZ && record.text(node).endsWith("infinity")) {
      record.setNumber(
          node,
          NodeKind.INSTANT,
          record.text(node).startsWith("-") ? -Long.MAX_VALUE : Long.MAX_VALUE);
    }
  }

  private static DataType type(InputRecord record, int schema, String logical) {
    return switch (logical) {
      case "Decimal" -> {
        String precision = parameter(record, schema, "connect.decimal.precision");
        yield ColumnSurvey.decimalType(
            precision.isEmpty() ? DataType.MAX_DECIMAL_PRECISION : Integer.parseInt(precision),
            Integer.parseInt(parameter(record, schema, "scale")));
      }
      case "VariableScaleDecimal" -> ColumnSurvey.ANY_DECIMAL;
      case "Date", "IsoDate" -> DataType.DATE;
      case "Time", "MicroTime", "NanoTime", "IsoTime" -> DataType.TIME;
      case "Timestamp" -> DataType.temporal(Kind.TIMESTAMP, 3);
      case "MicroTimestamp", "NanoTimestamp", "IsoTimestamp" -> DataType.TIMESTAMP;
      case "ZonedTimestamp" -> DataType.TIMESTAMPTZ;
      case "Json" -> DataType.JSON;
      case "Uuid" -> DataType.UUID;
      default -> physicalType(record, schema);
    };
  }

  private static DataType physicalType(InputRecord record, int schema) {
    return switch (text(record, schema, TYPE)) {
      case "boolean" -> DataType.BOOLEAN;
      case "int8" -> DataType.TINYINT;
      case "int16" -> DataType.SMALLINT;
      case "int32" -> DataType.INT;
      case "int64" ->
          parameter(record, schema, SOURCE_TYPE).startsWith("BIGINT UNSIGNED")
              ? UNSIGNED_BIGINT
              : DataType.BIGINT;
      case "float", "float32" -> DataType.FLOAT;
      case "double", "float64" -> DataType.DOUBLE;
      case "string" -> DataType.STRING;
      case "bytes" -> DataType.BINARY;
      case "array" -> {
        int items = record.field(schema, ITEMS);
        yield ColumnSurvey.listType(type(record, items, logicalName(record, items)));
      }
      default -> DataType.JSON;
    };
  }

  /** The last part of a name that Debezium or Kafka Connect gave a type, or empty. */
  private static String logicalName(InputRecord record, int schema) {
    String name = text(record, schema, NAME);
    return name.startsWith("io.debezium.") || name.startsWith("org.apache.kafka.")
        ? name.substring(name.lastIndexOf('.') + 1)
        : "";
  }

  private static String parameter(InputRecord record, int schema, String name) {
    return text(record, record.field(schema, PARAMETERS), Name.of(name));
  }

  private static String text(InputRecord record, int object, Name name) {
    return Objects.toString(JsonText.plainOrNull(record, record.field(object, name)), "");
  }
}
