package dev.tarn.ingest.changelog;

import dev.tarn.ingest.convert.Convention;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonParser;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MongoDB's documents as rows. */
final class Documents {
  private static final Name ID = Name.of("_id");

  private Documents() {}

  /** A value in Extended JSON, or a string that holds one, with its typed values made plain. */
  static int parse(InputRecord record, int node) {
    int value = record.is(node, NodeKind.STRING) ? new JsonParser(record).parseText(node) : node;
    if (value != InputRecord.NONE) {
      ExtendedJson.simplify(record, value);
    }
    return value;
  }

  static int id(InputRecord record, int document) {
    return record.field(document, ID);
  }

  static void startWhole(Change change, Action action, int document, @Nullable SourceTable table) {
    start(change, action, document, table);
    change.wholeDocument = true;
  }

  static void startDelete(Change change, int id, @Nullable SourceTable table) {
    start(change, Action.LOGGED_DELETE, row(change.record, id, List.of()), table);
  }

  static void startUpdate(
      Change change, int id, List<DocumentEdit> edits, @Nullable SourceTable table) {
    start(change, Action.LOGGED_PARTIAL_UPDATE, row(change.record, id, edits), table);
    change.edits = edits;
  }

  private static void start(Change change, Action action, int row, @Nullable SourceTable table) {
    InputRecord record = change.record;
    change.start(action, row, table).convention = Convention.DOCUMENT;
    change.key = record.add(NodeKind.OBJECT);
    record.setName(record.add(NodeKind.NULL), ID);
    record.close(change.key);
  }

  /** A row with the key, and the fields that the edits set or remove as a whole. */
  private static int row(InputRecord record, int id, List<DocumentEdit> edits) {
    if (id == InputRecord.NONE) {
      throw RecordException.malformed("The record has no _id for the document that it changes");
    }
    int row = record.add(NodeKind.OBJECT);
    record.setName(record.copy(id), ID);
    for (DocumentEdit edit : edits) {
      if (edit.path().length() == 1 && edit.kind() != DocumentEdit.Kind.RESIZE) {
        int field =
            edit.kind() == DocumentEdit.Kind.SET
                ? record.copy(edit.value())
                : record.add(NodeKind.NULL);
        record.setName(field, Name.of(edit.path().step(0)));
      }
    }
    record.close(row);
    return row;
  }
}
