package dev.tarn.ingest.changelog;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** MongoDB's oplog entries, raw or as StreamSets emits them, and its change stream events. */
final class OplogDecoder implements ChangeLog.Decoder {
  private static final Name OP = Name.of("op");

  /** The events that change no document. A dropped database's collections get their own drops. */
  private static final Pattern NO_DOCUMENT =
      Pattern.compile(
          "create|modify|invalidate|dropDatabase|endOfTransaction|\\w+(Indexes|IndexBuild)"
              + "|shardCollection|refineCollectionShardKey|(reshard|migrate)\\w+");

  /** By transaction, the operations of entries that count only once it commits. */
  private final Map<String, List<String>> uncommitted = new HashMap<>();

  @Override
  public void decode(Change change, Consumer<Change> sink) {
    InputRecord record = change.record;
    int root = Documents.parse(record, record.root());
    if (record.field(root, "operationType") != InputRecord.NONE) {
      decodeEvent(change, root, sink);
    } else {
      decodeEntry(change, root, sink);
    }
  }

  private void decodeEntry(Change change, int entry, Consumer<Change> sink) {
    InputRecord record = change.record;
    String op = text(record, entry, "op");
    if (op.isEmpty()) {
      throw ChangeLog.notOfFormat(OP, ChangeLogFormat.MONGODB_OPLOG);
    }
    if (op.equals("n") || op.equals("db") || record.isTrue(record.field(entry, "fromMigrate"))) {
      return;
    }
    String namespace = text(record, entry, "ns");
    SourceTable table = namespace.isEmpty() ? null : SourceTable.ofQualified(namespace);
    if (table != null
        && (table.namespace().equals("config") || table.name().startsWith("system."))) {
      return;
    }
    int object = record.field(entry, "o");
    switch (op) {
      case "i" -> Documents.startWhole(change, Action.LOGGED_INSERT, object, table);
      case "d" -> Documents.startDelete(change, Documents.id(record, object), table);
      case "u" ->
          startUpdate(change, Documents.id(record, record.field(entry, "o2")), object, table);
      case "c" -> {
        decodeCommand(change, entry, object, table == null ? "" : table.namespace(), sink);
        return;
      }
      default -> change.startUnsupported(op, object, table);
    }
    sink.accept(change);
  }

  private static void startUpdate(Change change, int id, int update, @Nullable SourceTable table) {
    InputRecord record = change.record;
    if (!record.is(update, NodeKind.OBJECT)
        || Arrays.stream(record.children(update))
            .anyMatch(field -> record.name(field).startsWith("$"))) {
      Documents.startUpdate(change, id, DocumentEdits.ofOplog(record, update), table);
      return;
    }
    int document = record.copy(update);
    if (Documents.id(record, update) == InputRecord.NONE && id != InputRecord.NONE) {
      record.copy(id);
      record.close(document);
    }
    Documents.startWhole(change, Action.LOGGED_UPDATE, document, table);
  }

  private void decodeCommand(
      Change change, int entry, int command, String database, Consumer<Change> sink) {
    InputRecord record = change.record;
    String transaction = text(record, entry, "lsid") + text(record, entry, "txnNumber");
    int operations = record.field(command, "applyOps");
    boolean commit = record.field(command, "commitTransaction") != InputRecord.NONE;
    if (record.isTrue(record.field(command, "partialTxn"))
        || record.isTrue(record.field(command, "prepare"))) {
      uncommitted.computeIfAbsent(transaction, id -> new ArrayList<>()).add(rawText(record));
    } else if (record.field(command, "abortTransaction") != InputRecord.NONE) {
      uncommitted.remove(transaction);
    } else if (commit || operations != InputRecord.NONE) {
      List<String> earlier = uncommitted.remove(transaction);
      if (earlier == null && (commit || record.field(command, "count") != InputRecord.NONE)) {
        throw new RecordException(
            ErrorCode.VALUE_UNAVAILABLE,
            "The entry commits a transaction whose earlier entries this run has not read: run again"
                + " with --from-start");
      }
      for (String part : earlier == null ? List.<String>of() : earlier) {
        int text = record.add(NodeKind.STRING);
        record.setText(text, NodeKind.STRING, part);
        decodeAll(
            change,
            record.field(record.field(Documents.parse(record, text), "o"), "applyOps"),
            sink);
      }
      decodeAll(change, operations, sink);
    } else if (record.field(command, "drop") != InputRecord.NONE) {
      sink.accept(
          change.start(
              Action.TRUNCATE,
              InputRecord.NONE,
              new SourceTable(database, text(record, command, "drop"), false)));
    } else if (record.field(command, "renameCollection") != InputRecord.NONE) {
      sink.accept(
          change.startUnsupported(
              "renameCollection",
              InputRecord.NONE,
              SourceTable.ofQualified(text(record, command, "renameCollection"))));
    }
  }

  private void decodeAll(Change change, int entries, Consumer<Change> sink) {
    for (int entry : change.record.children(entries)) {
      decodeEntry(change, entry, sink);
    }
  }

  private static void decodeEvent(Change change, int event, Consumer<Change> sink) {
    InputRecord record = change.record;
    int namespace = record.field(event, "ns");
    String collection = text(record, namespace, "coll");
    SourceTable table =
        collection.isEmpty()
            ? null
            : new SourceTable(text(record, namespace, "db"), collection, false);
    int id = Documents.id(record, record.field(event, "documentKey"));
    int document = record.field(event, "fullDocument");
    String type = text(record, event, "operationType");
    switch (type) {
      case "insert" -> Documents.startWhole(change, Action.LOGGED_INSERT, document, table);
      case "replace", "update" -> {
        if (record.isMissingOrNull(document)) {
          Documents.startUpdate(
              change,
              id,
              DocumentEdits.ofDescription(record, record.field(event, "updateDescription")),
              table);
        } else {
          Documents.startWhole(change, Action.LOGGED_UPDATE, document, table);
        }
      }
      case "delete" -> Documents.startDelete(change, id, table);
      case "drop" -> change.start(Action.TRUNCATE, InputRecord.NONE, table);
      default -> {
        if (NO_DOCUMENT.matcher(type).matches()) {
          return;
        }
        change.startUnsupported(type, document, table);
      }
    }
    sink.accept(change);
  }

  /** The entry as it was read, which keeps the types that its plain JSON would lose. */
  private static String rawText(InputRecord record) {
    return record.root() == 0 ? record.rawText() : JsonText.of(record, record.root());
  }

  private static String text(InputRecord record, int object, String name) {
    return Objects.toString(JsonText.plainOrNull(record, record.field(object, name)), "");
  }
}
