package dev.tarn.ingest.changelog;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.ingest.changelog.DocumentEdit.Kind;
import dev.tarn.ingest.record.FieldPath;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import java.util.ArrayList;
import java.util.List;

/** Reads the three ways in which MongoDB describes an update. */
final class DocumentEdits {
  private final InputRecord record;
  private final List<DocumentEdit> edits = new ArrayList<>();

  private DocumentEdits(InputRecord record) {
    this.record = record;
  }

  /** A change stream's {@code updateDescription}. */
  static List<DocumentEdit> ofDescription(InputRecord record, int description) {
    if (!record.is(description, NodeKind.OBJECT)) {
      throw RecordException.malformed("The update has neither a document nor an updateDescription");
    }
    DocumentEdits reader = new DocumentEdits(record);
    for (int array : record.children(record.field(description, "truncatedArrays"))) {
      int size = record.field(array, "newSize");
      reader.resize(
          dotted(String.valueOf(JsonText.plainOrNull(record, record.field(array, "field")))),
          size != InputRecord.NONE ? size : record.field(array, "size"));
    }
    for (int name : record.children(record.field(description, "removedFields"))) {
      reader.edits.add(new DocumentEdit(Kind.REMOVE, dotted(JsonText.plain(record, name)), 0));
    }
    reader.addDotted(Kind.SET, Documents.parse(record, record.field(description, "updatedFields")));
    return reader.edits;
  }

  /** An oplog entry's {@code $set} and {@code $unset}, or its version 2 {@code diff}. */
  static List<DocumentEdit> ofOplog(InputRecord record, int update) {
    DocumentEdits reader = new DocumentEdits(record);
    for (int operator : record.children(update)) {
      switch (record.name(operator)) {
        case "$set" -> reader.addDotted(Kind.SET, operator);
        case "$unset" -> reader.addDotted(Kind.REMOVE, operator);
        case "diff" -> reader.addDiff(FieldPath.of(List.of()), operator);
        case "$v" -> {}
        default -> throw unknown(record.name(operator));
      }
    }
    return reader.edits;
  }

  private void addDotted(Kind kind, int fields) {
    for (int field : record.children(fields)) {
      edits.add(new DocumentEdit(kind, dotted(record.name(field)), field));
    }
  }

  private void addDiff(FieldPath path, int diff) {
    for (int section : record.children(diff)) {
      String name = record.name(section);
      if (name.equals("u") || name.equals("i") || name.equals("d")) {
        for (int field : record.children(section)) {
          edits.add(
              new DocumentEdit(
                  name.equals("d") ? Kind.REMOVE : Kind.SET, path.then(record.name(field)), field));
        }
      } else if (name.startsWith("s")) {
        addDiff(path.then(name.substring(1)), section);
      } else if (name.matches("u\\d+")) {
        edits.add(new DocumentEdit(Kind.SET, path.then(name.substring(1)), section));
      } else if (name.equals("l") && path.length() > 0) {
        resize(path, section);
      } else if (!name.equals("a")) {
        throw unknown(name);
      }
    }
  }

  private void resize(FieldPath path, int size) {
    String length = String.valueOf(JsonText.plainOrNull(record, size));
    if (!length.matches("\\d{1,7}")) {
      throw RecordException.malformed("The array %s cannot have the length %s", path, length);
    }
    edits.add(new DocumentEdit(Kind.RESIZE, path, Integer.parseInt(length)));
  }

  private static FieldPath dotted(String name) {
    return FieldPath.of(List.of(name.split("\\.", -1)));
  }

  private static RecordException unknown(String section) {
    return new RecordException(
        ErrorCode.UNSUPPORTED_OPERATION,
        "The update has a section '%s' that Tarn cannot apply: load the whole document again",
        section);
  }
}
