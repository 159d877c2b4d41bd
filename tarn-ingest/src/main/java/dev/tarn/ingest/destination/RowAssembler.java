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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns a change into the one or two rows of a batch that carry it out. */
final class RowAssembler {
  private static final int NONE = InputRecord.NONE;

  private final TableName table;
  private final TableSchema schema;
  private final FieldMapping mapping;
  private final BatchBuilder batch;
  private final Action defaultAction;
  private final Function<List<Object>, Optional<List<@Nullable Object>>> storedRows;
  private final int[] keyColumns;
  private final int[] nodes;
  private final int[] beforeNodes;
  private final int[] keyNodes;
  private long lastDelete = -1;

  /**
   * Prepares for one definition of a table.
   *
   * @param storedRows finds a row by key, after writing the batch's accepted rows
   */
  RowAssembler(
      TableName table,
      TableSchema schema,
      BatchBuilder batch,
      IngestOptions options,
      Notices notices,
      Function<List<Object>, Optional<List<@Nullable Object>>> storedRows) {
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
          && stored(change, keyNodes, origin.spellings()).isEmpty()
          && stored(change, nodes, origin.spellings()).isEmpty()) {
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
    int row = batch.rowCount();
    batch.write(row, change, nodes, origin.spellings());
    if (change.followsItsDelete() && lastDelete == change.number() - 1 && row > 0) {
      batch.changeLastOperation(Operation.MOVE_FROM);
      operation = Operation.UPSERT;
    }
    batch.accept(operation);
    return 1;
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
        stored(change, keyNodes, spellings).orElseThrow(this::notStored);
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

  /** The stored row with the key that the nodes give. */
  private Optional<List<@Nullable Object>> stored(Change change, int[] row, Spellings spellings) {
    batch.write(batch.rowCount(), change, row, spellings);
    List<Object> key = new ArrayList<>();
    for (int column : keyColumns) {
      Optional.ofNullable(batch.value(column, batch.rowCount())).ifPresent(key::add);
    }
    batch.rewind();
    return key.size() < keyColumns.length ? Optional.empty() : storedRows.apply(key);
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
