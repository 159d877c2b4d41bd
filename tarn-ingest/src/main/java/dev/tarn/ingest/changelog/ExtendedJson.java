package dev.tarn.ingest.changelog;

import dev.tarn.core.type.DataType;
import dev.tarn.ingest.convert.ColumnSurvey;
import dev.tarn.ingest.convert.ConnectValues;
import dev.tarn.ingest.convert.TimeText;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.UUID;

/** MongoDB's wrappers for typed values, such as {@code {"$numberLong": "4"}}, in every dialect. */
final class ExtendedJson {
  private ExtendedJson() {}

  /** Replaces each wrapper in a subtree with its value. */
  static void simplify(InputRecord record, int node) {
    int[] children = record.children(node);
    for (int child : children) {
      simplify(record, child);
    }
    if (children.length > 0 && children.length <= 2 && record.is(node, NodeKind.OBJECT)) {
      try {
        unwrap(record, node, children[0]);
      } catch (IllegalArgumentException | ArithmeticException e) {
        throw RecordException.invalid(
            "%s is not valid Extended JSON", JsonText.shown(record, node));
      }
    }
  }

  private static void unwrap(InputRecord record, int node, int value) {
    String wrapper = record.name(value);
    if (!wrapper.startsWith("$")) {
      return;
    }
    String text = JsonText.plain(record, value);
    switch (wrapper) {
      case "$oid", "$symbol" -> record.setText(node, NodeKind.STRING, text);
      case "$numberInt", "$numberLong" ->
          record.setNumber(node, NodeKind.LONG, Long.parseLong(text));
      case "$numberDouble" -> setDouble(record, node, text);
      case "$numberDecimal" -> {
        if (text.endsWith("NaN") || text.endsWith("Infinity")) {
          setDouble(record, node, text);
        } else {
          record.setText(node, NodeKind.NUMBER, new BigDecimal(text).toString());
          record.declare(node, ColumnSurvey.ANY_DECIMAL);
        }
      }
      case "$date" -> {
        TimeText time = new TimeText();
        boolean spelled =
            record.is(value, NodeKind.STRING) && time.read(record, value, null) != null;
        record.setNumber(
            node,
            NodeKind.INSTANT,
            spelled ? time.micros() : Math.multiplyExact(Long.parseLong(text), 1000));
      }
      case "$uuid" -> setUuid(record, node, UUID.fromString(text));
      case "$binary" -> setBinary(record, node, value);
      case "$undefined" -> record.setKind(node, NodeKind.NULL);
      default -> {}
    }
  }

  private static void setBinary(InputRecord record, int node, int value) {
    boolean legacy = record.is(value, NodeKind.STRING);
    int data = legacy ? value : record.field(value, "base64");
    if (!record.is(data, NodeKind.STRING)) {
      throw new IllegalArgumentException("no bytes");
    }
    byte[] bytes = ConnectValues.base64(record, data);
    String subtype =
        JsonText.plainOrNull(
            record, legacy ? record.field(node, "$type") : record.field(value, "subType"));
    if (bytes.length == 16 && ("04".equals(subtype) || "4".equals(subtype))) {
      ByteBuffer halves = ByteBuffer.wrap(bytes);
      setUuid(record, node, new UUID(halves.getLong(), halves.getLong()));
    } else {
      record.setBytes(node, NodeKind.BYTES, bytes);
    }
  }

  private static void setDouble(InputRecord record, int node, String text) {
    record.setNumber(node, NodeKind.DOUBLE, Double.doubleToLongBits(Double.parseDouble(text)));
  }

  private static void setUuid(InputRecord record, int node, UUID uuid) {
    record.setText(node, NodeKind.STRING, uuid.toString());
    record.declare(node, DataType.UUID);
  }
}
