package dev.tarn.lake.definition;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.lake.io.Json;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Defaults and range bounds as JSON. Numbers are text, so that no digit and no NaN is lost. */
final class ValueJson {
  private ValueJson() {}

  static JsonNode write(@Nullable Object value) {
    if (value == null) {
      return NullNode.getInstance();
    }
    if (value instanceof List<?> items) {
      return Json.array(items, ValueJson::write);
    }
    return TextNode.valueOf(
        value instanceof ByteBuffer
            ? Base64.getEncoder().encodeToString(Values.bytes(value))
            : value.toString());
  }

  static @Nullable Object read(DataType type, JsonNode json) {
    if (json.isNull() || json.isMissingNode()) {
      return null;
    }
    String text = json.asText();
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case TINYINT, SMALLINT, INT, DATE -> Integer.valueOf(text);
      case BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL -> new BigDecimal(text);
      case STRING, JSON -> text;
      case BINARY -> ByteBuffer.wrap(Base64.getDecoder().decode(text));
      case UUID -> UUID.fromString(text);
      case LIST -> json.valueStream().map(item -> read(type.itemType(), item)).toList();
    };
  }
}
