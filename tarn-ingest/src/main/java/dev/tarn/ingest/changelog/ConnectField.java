package dev.tarn.ingest.changelog;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import dev.tarn.ingest.convert.ColumnSurvey;
import dev.tarn.ingest.convert.ConnectValues;
import dev.tarn.ingest.option.EpochUnit;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a Kafka Connect schema says about one value: its type, and how its JSON spells it. */
final class ConnectField {
  private static final Name TYPE = Name.of("type");
  private static final Name NAME = Name.of("name");
  private static final Name ITEMS = Name.of("items");
  private static final Name PARAMETERS = Name.of("parameters");
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?(E[-+]?\\d{1,4})?");
  private static final DataType UNSIGNED_BIGINT = DataType.decimal(20, 0);

  /**
   * Debezium's numbers for PostgreSQL's infinite timestamps lie beyond this, and none other does.
   */
  private static final long INFINITE = 9_223_372_000_000_000_000L;

  /** Debezium wraps PostgreSQL's infinite dates to numbers beyond this many days. */
  private static final int FARTHEST_DAY = 100_000_000;

  /** A mirror's own type, whose text can also be NaN. */
  private static final String DECIMAL_TEXT = "DecimalText";

  /** A mirror's own type: PostgreSQL's text for an array's item, of the column type named. */
  private static final String ITEM_TEXT = "ItemText";

  private final String physical;
  private final String logical;
  private final String sourceType;
  private final int scale;
  private final @Nullable ConnectField items;
  private final DataType type;
  private final EpochUnit unit;

  /** Fails with a {@link NumberFormatException} if a decimal lacks its digits. */
  ConnectField(InputRecord record, int schema) {
    String name = text(record, schema, NAME);
    int parameters = record.field(schema, PARAMETERS);
    this.physical = text(record, schema, TYPE);
    this.logical =
        Stream.of("io.debezium.", "org.apache.kafka.", "dev.tarn.").anyMatch(name::startsWith)
            ? name.substring(name.lastIndexOf('.') + 1)
            : "";
    this.sourceType = text(record, parameters, Name.of("__debezium.source.column.type"));
    this.scale =
        logical.startsWith("Decimal")
            ? Integer.parseInt(text(record, parameters, Name.of("scale")))
            : 0;
    this.items =
        physical.equals("array") ? new ConnectField(record, record.field(schema, ITEMS)) : null;
    this.type =
        logical.equals(ITEM_TEXT)
            ? named(text(record, parameters, TYPE))
            : logicalType(text(record, parameters, Name.of("connect.decimal.precision")));
    this.unit =
        logical.startsWith("Micro")
            ? EpochUnit.MICROS
            : logical.startsWith("Nano") ? EpochUnit.NANOS : EpochUnit.MILLIS;
  }

  /** Gives a node its type and its plain value. */
  void convert(InputRecord record, int node) {
    record.declare(node, type);
    switch (record.kind(node)) {
      case NUMBER -> convertNumber(record, node);
      case STRING -> convertText(record, node);
      case ARRAY -> {
        if (items != null && items.isNestedArray(record, record.firstChild(node))) {
          // A text column takes it as it is, and a list column refuses it.
          record.setText(node, NodeKind.STRING, record.text(record.firstChild(node)).substring(1));
        } else if (items != null) {
          Arrays.stream(record.children(node))
              .forEach(item -> requireNonNull(items).convert(record, item));
        }
      }
      case OBJECT -> {
        BigDecimal decimal =
            type.kind() == DataType.Kind.DECIMAL
                ? ConnectValues.variableScaleDecimal(record, node)
                : null;
        if (decimal != null) {
          record.setText(node, NodeKind.NUMBER, decimal.toPlainString());
        }
      }
      default -> {}
    }
  }

  private void convertNumber(InputRecord record, int node) {
    switch (type.kind()) {
      case DATE -> {
        long days = Integer.parseInt(record.text(node));
        if (Math.abs(days) > FARTHEST_DAY && Math.abs(days) != Integer.MAX_VALUE) {
          throw new RecordException(
              ErrorCode.VALUE_UNAVAILABLE,
              "The log has lost the date in %s, which is probably infinite: load a snapshot of the row",
              record.name(node));
        }
        record.setNumber(node, NodeKind.DATE, days);
      }
      case TIME, TIMESTAMP -> {
        long count = Long.parseLong(record.text(node));
        long micros =
            count > INFINITE || count < -INFINITE
                ? Long.signum(count) * Long.MAX_VALUE
                : unit.toMicros(count);
        record.setNumber(
            node, type.kind() == DataType.Kind.TIME ? NodeKind.TIME : NodeKind.TIMESTAMP, micros);
      }
      case DECIMAL -> {
        if (logical.isEmpty()) {
          record.setText(
              node, NodeKind.NUMBER, Long.toUnsignedString(Long.parseLong(record.text(node))));
        }
      }
      case BIGINT -> {
        if (!sourceType.isEmpty()) {
          // Unlike a number's text, a long is known to have its sign.
          record.setNumber(node, NodeKind.LONG, Long.parseLong(record.text(node)));
        }
      }
      default -> {}
    }
  }

  private void convertText(InputRecord record, int node) {
    if (type.kind() == DataType.Kind.DECIMAL && physical.equals("bytes")) {
      record.setText(node, NodeKind.NUMBER, ConnectValues.decimal(record, node, scale).toString());
    } else if (logical.equals(DECIMAL_TEXT)) {
      if (NUMBER.matcher(record.text(node)).matches()) {
        record.setKind(node, NodeKind.NUMBER);
      }
    } else if (logical.equals(ITEM_TEXT) && type.kind() != DataType.Kind.TIMESTAMPTZ) {
      convertItem(record, node);
    } else if (type.kind() == DataType.Kind.BINARY) {
      record.setBytes(node, NodeKind.BYTES, ConnectValues.base64(record, node));
    } else if (type.kind() == DataType.Kind.TIMESTAMPTZ && record.text(node).endsWith("infinity")) {
      record.setNumber(
          node,
          NodeKind.INSTANT,
          record.text(node).startsWith("-") ? -Long.MAX_VALUE : Long.MAX_VALUE);
    }
  }

  private boolean isNestedArray(InputRecord record, int item) {
    return logical.equals(ITEM_TEXT)
        && record.is(item, NodeKind.STRING)
        && record.text(item).startsWith("\0");
  }

  private void convertItem(InputRecord record, int node) {
    String text = record.text(node);
    long infinity = text.equals("infinity") ? 1 : text.equals("-infinity") ? -1 : 0;
    switch (type.kind()) {
      case BOOLEAN -> record.setNumber(node, NodeKind.BOOLEAN, text.equals("t") ? 1 : 0);
      case SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL -> {
        if (NUMBER.matcher(text.toUpperCase(Locale.ROOT)).matches()) {
          record.setKind(node, NodeKind.NUMBER);
        }
      }
      case DATE -> {
        if (infinity != 0) {
          record.setNumber(node, NodeKind.DATE, infinity * Integer.MAX_VALUE);
        }
      }
      case TIMESTAMP -> {
        if (infinity != 0) {
          record.setNumber(node, NodeKind.TIMESTAMP, infinity * Long.MAX_VALUE);
        }
      }
      default -> {}
    }
  }

  private static DataType named(String type) {
    try {
      return TypeNames.parse(type);
    } catch (TarnException e) {
      throw RecordException.malformed("%s", e.getMessage());
    }
  }

  private DataType logicalType(String precision) {
    return switch (logical) {
      case "Decimal", DECIMAL_TEXT ->
          ColumnSurvey.decimalType(
              precision.isEmpty() ? DataType.MAX_DECIMAL_PRECISION : Integer.parseInt(precision),
              scale);
      case "VariableScaleDecimal" -> ColumnSurvey.ANY_DECIMAL;
      case "Date", "IsoDate" -> DataType.DATE;
      case "Time", "MicroTime", "NanoTime", "IsoTime" -> DataType.TIME;
      case "Timestamp" -> DataType.temporal(DataType.Kind.TIMESTAMP, 3);
      case "MicroTimestamp", "NanoTimestamp", "IsoTimestamp" -> DataType.TIMESTAMP;
      case "ZonedTimestamp" -> DataType.TIMESTAMPTZ;
      case "Json" -> DataType.JSON;
      case "Uuid" -> DataType.UUID;
      default -> physicalType();
    };
  }

  private DataType physicalType() {
    return switch (physical) {
      case "boolean" -> DataType.BOOLEAN;
      case "int8" -> DataType.TINYINT;
      case "int16" -> DataType.SMALLINT;
      case "int32" -> DataType.INT;
      case "int64" -> sourceType.startsWith("BIGINT UNSIGNED") ? UNSIGNED_BIGINT : DataType.BIGINT;
      case "float", "float32" -> DataType.FLOAT;
      case "double", "float64" -> DataType.DOUBLE;
      case "string" -> DataType.STRING;
      case "bytes" -> DataType.BINARY;
      case "array" -> ColumnSurvey.listType(requireNonNull(items).type);
      default -> DataType.JSON;
    };
  }

  static String text(InputRecord record, int object, Name name) {
    return Objects.toString(JsonText.plainOrNull(record, record.field(object, name)), "");
  }
}
