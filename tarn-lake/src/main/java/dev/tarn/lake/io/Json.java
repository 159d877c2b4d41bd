package dev.tarn.lake.io;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.util.JsonUtil;

/** JSON for what is stored as text, through the parser that Iceberg loads anyway. */
public final class Json {
  private Json() {}

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  public static JsonNode parse(String text) {
    try {
      return JsonUtil.mapper().readTree(text);
    } catch (JsonProcessingException e) {
      throw new TarnException(
          ErrorCode.STORAGE_FAILED,
          e,
          "The warehouse's metadata is damaged (%s): restore it from a backup",
          e.getOriginalMessage());
    }
  }

  public static ObjectNode of(Map<String, String> entries) {
    ObjectNode object = object();
    entries.forEach(object::put);
    return object;
  }

  public static Map<String, String> toMap(JsonNode object) {
    Map<String, String> entries = new LinkedHashMap<>();
    object.properties().forEach(entry -> entries.put(entry.getKey(), entry.getValue().asText()));
    return entries;
  }

  public static <T> ArrayNode array(List<T> items, Function<T, JsonNode> writer) {
    return JsonNodeFactory.instance.arrayNode().addAll(items.stream().map(writer).toList());
  }
}
