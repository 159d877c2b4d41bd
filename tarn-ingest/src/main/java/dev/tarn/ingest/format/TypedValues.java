package dev.tarn.ingest.format;

import dev.tarn.core.type.DataType;
import dev.tarn.ingest.option.EpochUnit;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.Notices;
import java.math.BigDecimal;
import java.math.BigInteger;

/** Sets the nodes for values that both binary formats have. */
final class TypedValues {
  private TypedValues() {}

  static void setDecimal(InputRecord record, int node, BigInteger unscaled, int scale) {
    record.setText(node, NodeKind.NUMBER, new BigDecimal(unscaled, scale).toPlainString());
  }

  static void setTime(
      InputRecord record, int node, DataType type, EpochUnit unit, long count, Notices notices) {
    if (unit == EpochUnit.NANOS && count % 1000 != 0) {
      notices.count("Values in nanoseconds that were cut to microseconds");
    }
    NodeKind kind =
        switch (type.kind()) {
          case TIME -> NodeKind.TIME;
          case TIMESTAMP -> NodeKind.TIMESTAMP;
          default -> NodeKind.INSTANT;
        };
    record.setNumber(node, kind, unit.toMicros(count));
  }

  static void setFloat(InputRecord record, int node, float value) {
    record.setNumber(node, NodeKind.FLOAT, Float.floatToIntBits(value));
  }

  static void setDouble(InputRecord record, int node, double value) {
    record.setNumber(node, NodeKind.DOUBLE, Double.doubleToLongBits(value));
  }
}
