package dev.tarn.ingest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Damages inputs at random: their bytes, or the values in their JSON. */
final class Mutations {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> TOKENS =
      List.of(
          "\"", "\\", "{", "}", "[", "]", ",", ":", ";", "\n", "\r", "\t", "\0", "\\u", "\\ud800",
          "null", "-", "e999", "é", "\uFEFF");
  private static final List<String> VALUES =
      List.of(
          "null",
          "true",
          "0",
          "-1",
          "1.5",
          "1e400",
          "1e-2147483647",
          "2147483648",
          "-9223372036854775808",
          "9223372036854775807",
          "99999999999999999999999999999999999999999",
          "''",
          "' '",
          "'x'",
          "'.'",
          "'a.b.0'",
          "'1e999999999'",
          "'0000-00-00'",
          "'2026-02-30'",
          "'99/99/99'",
          "'24:00:00+99'",
          "'AA=='",
          "'='",
          "'{'",
          "'{}'",
          "'[1'",
          "'-2147483648'",
          "'999999999'",
          "'__debezium_unavailable_value'",
          "{}",
          "[]",
          "[null]",
          "[[1]]",
          "[{}]",
          "{'':1}",
          "{'$date':1e30}",
          "{'$numberDecimal':'1e999999999'}",
          "{'$binary':{}}",
          "{'$oid':[]}",
          "{'scale':999,'value':'AQ=='}",
          "'d'",
          "'u'",
          "'c'",
          "'t'",
          "'i'",
          "'tarn.columns'",
          "'DELETE'",
          "'UPDATE'",
          "'TRUNCATE'",
          "'array'",
          "'bytes'",
          "'LIST_MAP'",
          "'DECIMAL'",
          "'DATE'",
          "'org.apache.kafka.connect.data.Decimal'",
          "'io.debezium.time.NanoTimestamp'",
          "'io.debezium.time.Date'");

  private final Random random;

  Mutations(long seed) {
    this.random = new Random(seed);
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  byte[] ofBytes(byte[] original) {
    byte[] bytes = original;
    for (int edits = 1 + random.nextInt(3); edits > 0 && bytes.length > 0; edits--) {
      int at = random.nextInt(bytes.length);
      int end = Math.min(bytes.length, at + 1 + random.nextInt(12));
      bytes =
          switch (random.nextInt(8)) {
            case 0 -> splice(bytes, at, end, new byte[0]);
            case 1 -> splice(bytes, at, at, Arrays.copyOfRange(bytes, at, end));
            case 2 -> splice(bytes, at, at, oneOf(TOKENS).getBytes(StandardCharsets.UTF_8));
            case 3 ->
                splice(bytes, at, Math.min(bytes.length, at + 5), new byte[] {-2, -1, -1, -1, 7});
            case 4 -> random.nextInt(4) == 0 ? Arrays.copyOf(bytes, at) : bytes;
            default -> splice(bytes, at, at + 1, new byte[] {(byte) random.nextInt(256)});
          };
    }
    return bytes;
  }

  /** Valid JSON, with a few values replaced or removed. */
  String ofValues(String line) throws IOException {
    JsonNode root = JSON.readTree(line);
    List<ObjectNode> objects = new ArrayList<>();
    collect(root, objects);
    Map<String, String> raw = new HashMap<>();
    for (int edits = 1 + random.nextInt(3); edits > 0 && !objects.isEmpty(); edits--) {
      ObjectNode object = oneOf(objects);
      if (!object.isEmpty()) {
        String name = oneOf(object.propertyStream().map(Map.Entry::getKey).toList());
        if (random.nextInt(6) == 0) {
          object.remove(name);
        } else {
          object.put(name, "@" + edits + "@");
          raw.put("\"@" + edits + "@\"", oneOf(VALUES).replace('\'', '"'));
        }
      }
    }
    String text = root.toString();
    for (Map.Entry<String, String> value : raw.entrySet()) {
      text = text.replace(value.getKey(), value.getValue());
    }
    return text;
  }

  private static void collect(JsonNode node, List<ObjectNode> objects) {
    if (node instanceof ObjectNode object) {
      objects.add(object);
    }
    node.forEach(child -> collect(child, objects));
  }

  private static byte[] splice(byte[] bytes, int from, int to, byte[] middle) {
    ByteArrayOutputStream spliced = new ByteArrayOutputStream();
    spliced.write(bytes, 0, from);
    spliced.writeBytes(middle);
    spliced.write(bytes, to, bytes.length - to);
    return spliced.toByteArray();
  }
}
