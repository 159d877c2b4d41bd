package dev.tarn.live.mirror;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.live.database.Shape;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes a change as the JSON that a captured log would hold, so that one decoder reads both and an
 * error record can be replayed. The part that many changes share is written only once.
 */
final class EventJson {
  private static final byte[] NO_SCHEMA = bytes("{\"value\":{\"schema\":null,\"payload\":");

  private final JsonConverter converter = new JsonConverter();
  private final IdentityHashMap<Schema, byte[][]> heads = new IdentityHashMap<>();

  /** An event's text is its head, then its tail. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared; heads are shared by identity.
  record Text(byte[] head, byte[] tail) {}

  EventJson() {
    converter.configure(
        Map.of("schemas.enable", "false", "replace.null.with.default", "false"), false);
  }

  /** The {@code schema.table} whose rows a record changes, if it changes any. */
  static @Nullable String table(SourceRecord record) {
    if (!(record.value() instanceof Struct event) || event.schema().field("after") == null) {
      return null;
    }
    Struct source = event.getStruct("source");
    boolean documents = source.schema().field("collection") != null;
    return source.getString(source.schema().field("schema") != null ? "schema" : "db")
        + "."
        + source.getString(documents ? "collection" : "table");
  }

  static boolean isSnapshotRow(SourceRecord record) {
    return table(record) != null && ((Struct) record.value()).get("op").equals("r");
  }

  /** When the source committed a change, or 0. */
  static long millis(SourceRecord change) {
    return Objects.requireNonNullElse(
        ((Struct) change.value()).getStruct("source").getInt64("ts_ms"), 0L);
  }

  static Text truncate(String table, String connector) {
    return new Text(NO_SCHEMA, bytes(event("t", table, connector) + "},\"key\":null}"));
  }

  /** Declares the columns of a table that has no row to show them. */
  static Text columns(String table, String connector, Shape shape) {
    ObjectNode event = event("tarn.columns", table, connector);
    ObjectNode columns = event.putObject("after");
    shape.columns().forEach((name, type) -> columns.put(name, type.toString()));
    ObjectNode key = JsonNodeFactory.instance.objectNode();
    shape.key().forEach(key::putNull);
    return new Text(NO_SCHEMA, bytes(event + "},\"key\":" + key + "}"));
  }

  private static ObjectNode event(String operation, String table, String connector) {
    ObjectNode event = JsonNodeFactory.instance.objectNode().put("op", operation);
    int point = table.indexOf('.');
    event
        .putObject("source")
        .put("connector", connector)
        .put("db", table.substring(0, point))
        .put("table", table.substring(point + 1));
    return event;
  }

  Text of(SourceRecord record) {
    ByteArrayOutputStream tail = new ByteArrayOutputStream(512);
    tail.writeBytes(converter.fromConnectData("", record.valueSchema(), record.value()));
    tail.writeBytes(bytes("},\"key\":"));
    tail.writeBytes(
        record.key() == null
            ? bytes("null")
            : converter.fromConnectData("", record.keySchema(), record.key()));
    tail.write('}');
    if (heads.size() > 1000) {
      heads.clear();
    }
    byte[][] both =
        heads.computeIfAbsent(
            record.valueSchema(),
            schema -> new byte[][] {head(schema, "after"), head(schema, "before|after")});
    return new Text(
        both[((Struct) record.value()).get("before") == null ? 0 : 1], tail.toByteArray());
  }

  private byte[] head(Schema envelope, String images) {
    ObjectNode schema = JsonNodeFactory.instance.objectNode().put("type", "struct");
    ArrayNode fields = schema.putArray("fields");
    converter
        .asJsonSchema(envelope)
        .path("fields")
        .valueStream()
        .filter(field -> field.path("field").asText().matches(images))
        .forEach(fields::add);
    return bytes("{\"value\":{\"schema\":" + schema + ",\"payload\":");
  }

  private static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
