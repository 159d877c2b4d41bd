package dev.tarn.ingest.changelog;

import dev.tarn.ingest.convert.Convention;
import dev.tarn.ingest.record.FieldPath;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One change that a record holds, as nodes of that record. A decoder reuses one instance. */
public final class Change {
  private static final Pattern METADATA =
      Pattern.compile(
          "sdc\\.operation\\.type|__\\$.*|__(deleted|op)|(jdbc|oracle\\.cdc)\\..*|SYS_CHANGE_[A-Z_]+");

  final InputRecord record;
  Action action = Action.DEFAULT;
  int row;
  int before;
  int key;
  @Nullable SourceTable table;
  Convention convention = Convention.PLAIN;
  boolean wholeDocument;
  boolean followsItsDelete;
  List<DocumentEdit> edits = List.of();
  String unsupported = "";
  private final List<FieldPath> rowPaths;
  private long number;

  Change(InputRecord record, List<FieldPath> rowPaths) {
    this.record = record;
    this.rowPaths = rowPaths;
  }

  /** Whether a field describes the change, and is not part of the row. */
  public static boolean isMetadata(String field) {
    return METADATA.matcher(field).matches();
  }

  Change start(Action newAction, int newRow, @Nullable SourceTable newTable) {
    if (newAction != Action.TRUNCATE
        && newAction != Action.UNSUPPORTED
        && !record.is(newRow, NodeKind.OBJECT)) {
      throw RecordException.malformed("The record holds no row for its operation");
    }
    action = newAction;
    row = newRow;
    table = newTable;
    before = InputRecord.NONE;
    key = InputRecord.NONE;
    convention = Convention.PLAIN;
    wholeDocument = false;
    followsItsDelete = false;
    edits = List.of();
    number++;
    return this;
  }

  Change startUnsupported(String operation, int newRow, @Nullable SourceTable newTable) {
    unsupported = operation;
    return start(Action.UNSUPPORTED, newRow, newTable);
  }

  public InputRecord record() {
    return record;
  }

  public Action action() {
    return action;
  }

  /** Has the change take the default operation in place of an unsupported one. */
  public void useDefaultOperation() {
    action = Action.DEFAULT;
  }

  /** The operation, as the record spells it, of an unsupported change. */
  public String unsupportedOperation() {
    return unsupported;
  }

  /** The object that holds the new values, or for a delete the key. */
  public int row() {
    return row;
  }

  /** The object that holds some or all of the values before an update, if there is one. */
  public int before() {
    return before;
  }

  public @Nullable SourceTable table() {
    return table;
  }

  public Convention convention() {
    return convention;
  }

  /** Whether a field that the row lacks is gone, rather than unchanged. */
  public boolean isWholeDocument() {
    return wholeDocument;
  }

  /** Whether this insert and the delete just before it are one row that changed its key. */
  public boolean followsItsDelete() {
    return followsItsDelete;
  }

  /** Whether the log left out a value of the row because it did not change. */
  public boolean leavesOutValues() {
    for (int field = record.firstChild(row);
        field != InputRecord.NONE;
        field = record.nextChild(row, field)) {
      if (record.is(field, NodeKind.UNAVAILABLE)) {
        return true;
      }
    }
    return false;
  }

  /** Changes inside the row's fields, which only the stored values can complete. */
  public List<DocumentEdit> edits() {
    return edits;
  }

  /** Counts the decoder's changes. */
  public long number() {
    return number;
  }

  /** The key's fields, if the log names them. */
  public List<String> keyFields() {
    boolean object = record.is(key, NodeKind.OBJECT);
    return Arrays.stream(record.children(key))
        .mapToObj(field -> object ? record.name(field) : JsonText.plain(record, field))
        .toList();
  }

  /**
   * A path as seen from the row. StreamSets users write {@code /Data/id}, which then also serves
   * for a delete or a partial update, whose rows lie elsewhere.
   */
  public FieldPath withinRow(FieldPath path) {
    for (FieldPath prefix : rowPaths) {
      if (path.length() > prefix.length() && path.startsWith(prefix)) {
        return path.withoutFirst(prefix.length());
      }
    }
    return path;
  }

  /** The node at a path in the record, or else in its row. */
  public int find(FieldPath path) {
    int node = path.find(record, record.root());
    return node != InputRecord.NONE ? node : withinRow(path).find(record, row);
  }
}
