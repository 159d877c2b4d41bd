package dev.tarn.engine.materialized;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;

/** The JSON in which a view keeps its definition and its progress. */
final class StoredJson {
  /** Raised when a change would make an older release misread what is stored. */
  static final int FORMAT = 1;

  private static final ObjectMapper JSON = new ObjectMapper();

  private StoredJson() {}

  static String write(Object value) {
    ObjectNode tree = JSON.valueToTree(value);
    return tree.put("format", FORMAT).toString();
  }

  static <T> T read(String text, Class<T> type, TableName view) {
    try {
      ObjectNode tree = JSON.readValue(text, ObjectNode.class);
      int format = tree.path("format").asInt();
      if (format > FORMAT) {
        throw new TarnException(
            ErrorCode.UNSUPPORTED_FORMAT,
            "View %s is stored in view format %d, and this release reads up to %d: upgrade Tarn",
            view,
            format,
            FORMAT);
      }
      return JSON.treeToValue(tree.without("format"), type);
    } catch (JsonProcessingException e) {
      throw new TarnException(
          ErrorCode.STORAGE_FAILED,
          e,
          "What is stored about view %s is damaged: drop it and create it again",
          view);
    }
  }
}
