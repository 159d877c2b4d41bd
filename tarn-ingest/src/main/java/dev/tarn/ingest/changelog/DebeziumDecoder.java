package dev.tarn.ingest.changelog;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.type.TypeNames;
import dev.tarn.ingest.convert.Convention;
import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonParser;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Debezium's JSON events: bare or with a schema, alone or wrapped with their key and headers. */
final class DebeziumDecoder implements ChangeLog.Decoder {
  private static final int NONE = InputRecord.NONE;
  private static final Name OP = Name.of("op");
  private static final Name BEFORE = Name.of("before");
  private static final Name AFTER = Name.of("after");
  private static final Name SOURCE = Name.of("source");
  private static final Name SCHEMA = Name.of("schema");
  private static final Name PAYLOAD = Name.of("payload");
  private static final Name COLLECTION = Name.of("collection");
  private static final Name UPDATE_DESCRIPTION = Name.of("updateDescription");
  private static final Name KEY = Name.of("key");
  private static final Name HEADERS = Name.of("headers");
  private static final Name VALUE = Name.of("value");
  private static final Name TOPIC = Name.of("topic");
  private static final Name DELETED = Name.of("__deleted");
  private static final Name FLAT_OP = Name.of("__op");
  private static final Name OLD_KEY = Name.of("__debezium.oldkey");

  /** The operation of a mirror's own event for a table without rows. Its values name types. */
  private static final Name COLUMNS = Name.of("tarn.columns");

  private final DebeziumSource origin = new DebeziumSource();
  private final ConnectSchema schemas = new ConnectSchema();
  private long lastDelete = -1;
  private @Nullable String lastDeletedKey;

  @Override
  public void decode(Change change, Consumer<Change> sink) {
    InputRecord record = change.record;
    int event = record.root();
    int op = record.field(event, OP);
    int key = NONE;
    int headers = NONE;
    int schema = NONE;
    if (op == NONE) {
      int message = wrappedMessage(record, event);
      if (message != NONE) {
        key = keyIn(record, record.field(event, KEY));
        headers = record.field(event, HEADERS);
        event = message;
      }
      if (hasSchema(record, event)) {
        schema = record.field(event, SCHEMA);
        event = record.field(event, PAYLOAD);
      }
      op = record.field(event, OP);
    }
    boolean found =
        op != NONE
            ? decodeEvent(change, event, op, key, schema)
            : decodeOther(change, event, key, schema);
    if (found) {
      linkToDelete(change, key, headers);
      sink.accept(change);
    }
  }

  private boolean decodeEvent(Change change, int event, int op, int key, int schema) {
    InputRecord record = change.record;
    int before = record.field(event, BEFORE);
    int after = record.field(event, AFTER);
    int source = record.field(event, SOURCE);
    origin.read(record, source);
    SourceTable table = origin.table();
    int letter =
        record.is(op, NodeKind.STRING) && record.end(op) == record.start(op) + 1
            ? record.bytes()[record.start(op)]
            : 0;
    if (letter == 'm') {
      return false;
    }
    if (letter == 't') {
      change.start(Action.TRUNCATE, NONE, table);
    } else if (record.hasText(op, COLUMNS)) {
      declareColumns(record, after);
      change.start(Action.DEFINE, after, table).key = key;
    } else if (letter != 'c' && letter != 'r' && letter != 'u' && letter != 'd') {
      change.startUnsupported(JsonText.plain(record, op), after, table);
    } else if (isDocumentEvent(record, event, source, after, before, key)) {
      decodeDocument(change, event, letter, key, table);
    } else {
      markUnavailable(record, after);
      markUnavailable(record, before);
      schemas.applyToField(record, schema, AFTER, after);
      schemas.applyToField(record, schema, BEFORE, before);
      if (letter == 'd') {
        change.start(Action.LOGGED_DELETE, record.isMissingOrNull(before) ? key : before, table);
      } else {
        change.start(letter == 'u' ? Action.LOGGED_UPDATE : Action.LOGGED_INSERT, after, table);
        change.before = letter == 'u' ? before : NONE;
      }
      change.key = key;
      change.convention = origin.convention();
    }
    return true;
  }

  /** Handles what has no operation: a flattened row, or an event that is not about a row. */
  private boolean decodeOther(Change change, int event, int key, int schema) {
    InputRecord record = change.record;
    if (isFlattened(record, event)) {
      boolean deleted =
          "true".equals(JsonText.plainOrNull(record, record.field(event, DELETED)))
              || "d".equals(JsonText.plainOrNull(record, record.field(event, FLAT_OP)));
      markUnavailable(record, event);
      schemas.apply(record, schema, event);
      change.start(deleted ? Action.LOGGED_DELETE : Action.LOGGED_UPDATE, event, null);
      change.key = key;
      change.convention = Convention.DEBEZIUM;
      return true;
    }
    boolean heartbeat = record.children(event).length == 1 && record.field(event, "ts_ms") != NONE;
    boolean transaction =
        record.field(event, "status") != NONE && record.field(event, "event_count") != NONE;
    boolean schemaChange =
        record.field(event, "ddl") != NONE || record.field(event, "tableChanges") != NONE;
    if (record.isMissingOrNull(event) || heartbeat || transaction || schemaChange) {
      return false;
    }
    throw ChangeLog.notOfFormat(OP, ChangeLogFormat.DEBEZIUM);
  }

  private static boolean isDocumentEvent(
      InputRecord record, int event, int source, int after, int before, int key) {
    if (record.is(after, NodeKind.OBJECT) || record.is(before, NodeKind.OBJECT)) {
      return false;
    }
    return record.is(after, NodeKind.STRING)
        || record.is(before, NodeKind.STRING)
        || record.field(event, UPDATE_DESCRIPTION) != NONE
        || record.field(source, COLLECTION) != NONE
        || (source == NONE && record.is(record.field(key, "id"), NodeKind.STRING));
  }

  private static void decodeDocument(
      Change change, int event, int letter, int key, @Nullable SourceTable table) {
    InputRecord record = change.record;
    int after = Documents.parse(record, record.field(event, AFTER));
    if (letter != 'd' && !record.isMissingOrNull(after)) {
      Documents.startWhole(
          change, letter == 'u' ? Action.LOGGED_UPDATE : Action.LOGGED_INSERT, after, table);
      return;
    }
    int id = Documents.parse(record, record.field(key, "id"));
    if (id == NONE) {
      id = Documents.id(record, Documents.parse(record, record.field(event, BEFORE)));
    }
    if (id == NONE) {
      throw new RecordException(
          ErrorCode.VALUE_UNAVAILABLE,
          "The event does not say which document it changes: keep each message's key, as in"
              + " {\"key\": ..., \"value\": ...}");
    }
    if (letter == 'd') {
      Documents.startDelete(change, id, table);
    } else {
      Documents.startUpdate(
          change,
          id,
          DocumentEdits.ofDescription(record, record.field(event, UPDATE_DESCRIPTION)),
          table);
    }
  }

  /**
   * A key change arrives as a delete and an insert, and a value that the insert leaves out is only
   * in the deleted row. No other insert leaves one out.
   */
  private void linkToDelete(Change change, int key, int headers) {
    InputRecord record = change.record;
    if (change.action == Action.LOGGED_DELETE) {
      lastDelete = change.number();
      lastDeletedKey = JsonText.plainOrNull(record, key);
    } else if (change.action == Action.LOGGED_INSERT && lastDelete == change.number() - 1) {
      String oldKey = JsonText.plainOrNull(record, keyIn(record, record.field(headers, OLD_KEY)));
      change.followsItsDelete =
          (oldKey == null || oldKey.equals(lastDeletedKey)) && change.leavesOutValues();
    }
  }

  private static void declareColumns(InputRecord record, int columns) {
    for (int column : record.children(columns)) {
      try {
        record.declare(column, TypeNames.parse(JsonText.plain(record, column)));
      } catch (TarnException e) {
        throw RecordException.malformed("%s", e.getMessage());
      }
      record.setKind(column, NodeKind.NULL);
    }
  }

  private static void markUnavailable(InputRecord record, int row) {
    for (int field = record.firstChild(row); field != NONE; field = record.nextChild(row, field)) {
      if (Placeholders.isPlaceholder(record, field)) {
        record.setKind(field, NodeKind.UNAVAILABLE);
      }
    }
  }

  /** The message inside {@code {"key": ..., "value": ...}}, which kcat calls the payload. */
  private static int wrappedMessage(InputRecord record, int root) {
    if (isFlattened(record, root)
        || (record.field(root, KEY) == NONE && record.field(root, TOPIC) == NONE)) {
      return NONE;
    }
    int value = record.field(root, VALUE);
    return embedded(record, value != NONE ? value : record.field(root, PAYLOAD));
  }

  private int keyIn(InputRecord record, int wrapped) {
    int key = embedded(record, wrapped);
    if (!hasSchema(record, key)) {
      return key;
    }
    int payload = record.field(key, PAYLOAD);
    schemas.apply(record, record.field(key, SCHEMA), payload);
    return payload;
  }

  private static int embedded(InputRecord record, int node) {
    return record.is(node, NodeKind.STRING) && record.text(node).stripLeading().startsWith("{")
        ? new JsonParser(record).parseText(node)
        : node;
  }

  private static boolean hasSchema(InputRecord record, int message) {
    return record.field(message, PAYLOAD) != NONE && record.field(message, SCHEMA) != NONE;
  }

  private static boolean isFlattened(InputRecord record, int event) {
    return record.field(event, DELETED) != NONE || record.field(event, FLAT_OP) != NONE;
  }
}
