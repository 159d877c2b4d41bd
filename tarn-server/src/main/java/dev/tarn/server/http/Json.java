package dev.tarn.server.http;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.List;

/** The JSON of requests and responses. A record's {@code rowCount} is written as row_count. */
public final class Json {
  public static final String TYPE = "application/json";

  public static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                  .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private Json() {}

  /** Reads a JSON object, and refuses any member but the known ones. Empty text has none. */
  public static JsonNode object(String text, List<String> known) {
    JsonNode root;
    try {
      root = MAPPER.readTree(text.isBlank() ? "{}" : text);
    } catch (JsonProcessingException e) {
      // The parser's own message quotes the text, which may hold a password.
      throw Refusal.badRequest(
          "The request's body is not valid JSON%s",
          e.getLocation() == null ? "" : " at " + e.getLocation().offsetDescription());
    }
    if (!root.isObject() || !root.propertyStream().allMatch(m -> known.contains(m.getKey()))) {
      throw Refusal.badRequest(
          "The request's body must be a JSON object with no members but %s",
          String.join(", ", known));
    }
    return root;
  }
}
