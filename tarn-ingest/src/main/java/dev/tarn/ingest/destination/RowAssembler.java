package dev.tarn.ingest.destination;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.ingest.changelog.Action;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.changelog.DocumentEdit;
import dev.tarn.ingest.convert.Convention;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.record.Spellings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns a change into the one or two rows of a batch that carry it out. */
final class RowAssembler {
  private static final int NONE = InputRecord.NONE;

  private final TableName table;
  private final TableSchema schema;
  private final FieldMapping mapping;
  private final BatchBuilder batch;
  private final Action defaultAction;
  private final StoredRows storedRows;
  private final int[] keyColumns;
  private final int[] nodes;
  private final int[] beforeNodes;
  private final int[] keyNodes;
  private long lastDelete = -1;

  /** The table's rows by key. Asking writes the batch's accepted rows first. */
  interface StoredRows {
    Optional<List<@Nullable Object>> find(List<Object> key);

    boolean contains(List<Object> key);
  }

  /** Prepares for one definition of a table. */
  RowAssembler(
      TableName table,
      TableSchema schema,
      BatchBuilder batch,
      IngestOptions options,
      Notices notices,
      StoredRows storedRows) {
    this.table = table;
    this.schema = schema;
    this.mapping = new FieldMapping(table, schema, options, notices);
    this.batch = batch;
    this.storedRows = storedRows;
    this.defaultAction =
        options
            .defaultOperation()
            .map(operation -> Action.valueOf(operation.name()))
            .orElse(schema.hasPrimaryKey() ? Action.UPSERT : Action.INSERT);
    this.keyColumns = schema.primaryKey().stream().mapToInt(schema::indexOf).toArray();
    this.nodes = new int[schema.columns().size()];
    this.beforeNodes = new int[nodes.length];
    this.keyNodes = new int[nodes.length];
  }

  /** Adds all of a change's rows or, with a {@link RecordException}, none. Returns how many. */
  int add(Change change, Origin origin) {
    try {
      Action action = change.action() == Action.DEFAULT ? defaultAction : change.action();
      mapping.bindRow(change, origin.format(), nodes);
      if (keyColumns.length == 0) {
        return append(change, action, origin.spellings());
      }
      return action.deletes()
          ? delete(change, action, origin.spellings())
          : write(change, action, origin);
    } catch (RecordException e) {
      batch.rewind();
      throw e;
    }
  }

  private int append(Change change, Action action, Spellings spellings) {
    if (action != Action.INSERT && action != Action.LOGGED_INSERT) {
      throw new RecordException(
          ErrorCode.APPEND_ONLY,
          "%s has no key, so it takes only inserts: create it with a key, as --create --primary-key COLUMNS does",
          table);
    }
    if (dropUnavailable(change.record())) {
      throw new RecordException(
          ErrorCode.VALUE_UNAVAILABLE,
          "The log leaves out a value of this row, and %s has no earlier row to take it from",
          table);
    }
    if (countAbsent() == nodes.length) {
      throw noColumns(change);
    }
    batch.write(batch.rowCount(), change, nodes, spellings);
    batch.accept(Operation.INSERT);
    return 1;
  }

  private int delete(Change change, Action action, Spellings spellings) {
    dropUnavailable(change.record());
    selectKey(change);
    batch.write(batch.rowCount(), change, keyNodes, spellings);
    batch.accept(action == Action.DELETE ? Operation.DELETE : Operation.DELETE_IF_PRESENT);
    lastDelete = change.number();
    return 1;
  }

  private int write(Change change, Action action, Origin origin) {
    InputRecord record = change.record();
    boolean hasBefore = record.is(change.before(), NodeKind.OBJECT);
    boolean needsStored = dropUnavailable(record);
    if (hasBefore) {
      mapping.bindBefore(change, origin.format(), beforeNodes);
      for (int column : keyColumns) {
        nodes[column] = nodes[column] == NONE ? beforeNodes[column] : nodes[column];
      }
    }
    selectKey(change);
    if (change.isWholeDocument()) {
      clearAbsent(record, action);
    } else if (!change.edits().isEmpty()) {
      applyEdits(change, origin.spellings());
    }
    needsStored |=
        action == Action.LOGGED_PARTIAL_UPDATE
            && (countAbsent() > 0 || change.convention() == Convention.DOCUMENT);
    Operation operation =
        action == Action.INSERT
            ? Operation.INSERT
            : action == Action.UPDATE || needsStored ? Operation.UPDATE : Operation.UPSERT;
    if (hasBefore && selectOldKey(record)) {
      if (needsStored
          && !isStored(keyOf(change, keyNodes, origin.spellings()))
          && !isStored(keyOf(change, nodes, origin.spellings()))) {
        throw notStored();
      }
      int row = batch.rowCount();
      batch.write(row, change, keyNodes, origin.spellings());
      batch.write(row + 1, change, nodes, origin.spellings());
      batch.accept(Operation.MOVE_FROM);
      // In a replay the new key is taken already, which an update would refuse.
      batch.accept(Operation.UPSERT);
      return 2;
    }
    if (change.followsItsDelete() && lastDelete == change.number() - 1 && batch.rowCount() > 0) {
      return moveDeletedRow(change, origin.spellings());
    }
    batch.write(batch.rowCount(), change, nodes, origin.spellings());
    batch.accept(operation);
    return 1;
  }

  /**
   * Turns the last row, a delete, and this insert into a move, which keeps what the insert lacks.
   */
  private int moveDeletedRow(Change change, Spellings spellings) {
    List<Object> newKey = keyOf(change, nodes, spellings);
    List<Object> oldKey = keyAt(batch.rowCount() - 1);
    if (oldKey.isEmpty()) {
      throw lostValue();
    }
    batch.retract();
    if (!isStored(oldKey)) {
      // In a replay the row has moved already.
      if (!isStored(newKey)) {
        throw lostValue();
      }
      batch.write(batch.rowCount(), change, nodes, spellings);
      batch.accept(Operation.UPDATE);
      return 1;
    }
    Map<Integer, Object> old = new HashMap<>();
    IntStream.range(0, keyColumns.length).forEach(i -> old.put(keyColumns[i], oldKey.get(i)));
    batch.write(batch.rowCount(), old);
    batch.write(batch.rowCount() + 1, change, nodes, spellings);
    batch.accept(Operation.MOVE_FROM);
    batch.accept(Operation.UPSERT);
    return 2;
  }

  private void selectKey(Change change) {
    Arrays.fill(keyNodes, NONE);
    for (int column : keyColumns) {
      if (nodes[column] == NONE && schema.columns().get(column).defaultValue() == null) {
        throw countAbsent() == nodes.length
            ? noColumns(change)
            : new RecordException(
                ErrorCode.NULL_NOT_ALLOWED,
                "The record has no field for %s.%s, which is part of the key: add it, or name its field with --map",
                table,
                schema.columns().get(column).name());
      }
      keyNodes[column] = nodes[column];
    }
  }

  /** Takes the key from before the change, and says whether it is another. */
  private boolean selectOldKey(InputRecord record) {
    boolean moved = false;
    for (int column : keyColumns) {
      int old = beforeNodes[column];
      if (!record.isMissingOrNull(old)
          && !record.is(old, NodeKind.UNAVAILABLE)
          && !record.sameValue(old, nodes[column])) {
        keyNodes[column] = old;
        moved = true;
      }
    }
    return moved;
  }

  private boolean dropUnavailable(InputRecord record) {
    boolean any = false;
    for (int column = 0; column < nodes.length; column++) {
      if (record.is(nodes[column], NodeKind.UNAVAILABLE)) {
        nodes[column] = NONE;
        any = true;
      }
    }
    return any;
  }

  private void clearAbsent(InputRecord record, Action action) {
    for (int column = 0; column < nodes.length; column++) {
      boolean takesDefault =
          action == Action.LOGGED_INSERT && schema.columns().get(column).defaultValue() != null;
      if (nodes[column] == NONE && !takesDefault) {
        nodes[column] = record.add(NodeKind.NULL);
      }
    }
  }

  private void applyEdits(Change change, Spellings spellings) {
    Map<Integer, List<DocumentEdit>> inside = mapping.bindEdits(change, nodes);
    if (inside.isEmpty()) {
      return;
    }
    List<@Nullable Object> stored =
        Optional.of(keyOf(change, keyNodes, spellings))
            .filter(key -> !key.isEmpty())
            .flatMap(storedRows::find)
            .orElseThrow(this::notStored);
    inside.forEach(
        (column, edits) -> {
          try {
            StoredDocument value =
                new StoredDocument(
                    change.record(), schema.columns().get(column).type(), stored.get(column));
            edits.forEach(value::apply);
            nodes[column] = value.toNode();
          } catch (RecordException e) {
            throw batch.failure(column, "an edit", e);
          }
        });
  }

  /** The key that the nodes give. It fails if any of them does not fit its column. */
  private List<Object> keyOf(Change change, int[] row, Spellings spellings) {
    batch.write(batch.rowCount(), change, row, spellings);
    List<Object> key = keyAt(batch.rowCount());
    batch.rewind();
    return key;
  }

  /** Empty if a part of it is null. */
  private List<Object> keyAt(int row) {
    List<Object> key = new ArrayList<>();
    for (int column : keyColumns) {
      Optional.ofNullable(batch.value(column, row)).ifPresent(key::add);
    }
    return key.size() < keyColumns.length ? List.of() : key;
  }

  private boolean isStored(List<Object> key) {
    return !key.isEmpty() && storedRows.contains(key);
  }

  private RecordException lostValue() {
    return new RecordException(
        ErrorCode.VALUE_UNAVAILABLE,
        "The log has lost an unchanged value of a row whose key changed, and %s never had the old row: load a snapshot of it",
        table);
  }

  private RecordException notStored() {
    return new RecordException(
        ErrorCode.KEY_NOT_FOUND,
        "The log gives only part of a row that %s does not have: load a snapshot of it",
        table);
  }

  private int countAbsent() {
    int count = 0;
    for (int node : nodes) {
      count += node == NONE ? 1 : 0;
    }
    return count;
  }

  private RecordException noColumns(Change change) {
    InputRecord record = change.record();
    return RecordException.malformed(
        "None of the record's fields (%s) is a column of %s: use --map, or for a change log --change-log-format",
        Arrays.stream(record.children(change.row()))
            .limit(8)
            .mapToObj(record::name)
            .collect(joining(", ")),
        table);
  }
}
