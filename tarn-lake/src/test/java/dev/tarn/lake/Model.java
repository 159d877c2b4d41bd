package dev.tarn.lake;

import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a table with a key must hold, kept in a plain map. The key is the first columns. */
final class Model {
  final Map<List<Object>, List<Object>> rows = new HashMap<>();

  private final int keySize;
  private final List<Column> columns;

  Model(TableSchema schema) {
    this.keySize = schema.primaryKey().size();
    this.columns = schema.columns();
  }

  /** Applies a change, or returns why not. {@code from} is the old key of a move, or null. */
  ErrorCode apply(Operation operation, List<Object> from, List<Object> values) {
    List<Object> key = values.subList(0, keySize);
    List<Object> stored = rows.get(from == null ? key : from);
    if (stored == null && (operation == Operation.UPDATE || operation == Operation.DELETE)) {
      return ErrorCode.KEY_NOT_FOUND;
    }
    boolean needsFreeKey =
        operation == Operation.INSERT
            || (operation == Operation.UPDATE && from != null && !from.equals(key));
    if (needsFreeKey && rows.containsKey(key)) {
      return ErrorCode.DUPLICATE_KEY;
    }
    if (operation.usesOnlyKey()) {
      rows.remove(key);
      return null;
    }
    List<Object> old = stored == null ? rows.get(key) : stored;
    List<Object> row = new ArrayList<>(values);
    for (int i = 0; i < row.size(); i++) {
      if (ChangeBatchBuilder.ABSENT.equals(row.get(i))) {
        row.set(i, old == null ? columns.get(i).defaultValue() : old.get(i));
      }
      if (row.get(i) == null && !columns.get(i).nullable()) {
        return ErrorCode.NULL_NOT_ALLOWED;
      }
    }
    rows.remove(from);
    rows.put(key, row);
    return null;
  }
}
