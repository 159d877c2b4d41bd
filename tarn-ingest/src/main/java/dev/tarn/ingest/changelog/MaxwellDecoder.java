package dev.tarn.ingest.changelog;

import dev.tarn.core.table.Names;
import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Maxwell's JSON. */
final class MaxwellDecoder extends RowEventDecoder {
  private static final Name TYPE = Name.of("type");
  private static final Name KEY = Name.of("primary_key_columns");
  private static final Pattern NO_ROW =
      Pattern.compile("bootstrap-(start|complete)|(table|database)-(create|alter|drop)|heartbeat");

  MaxwellDecoder() {
    super("database", "table", "data", "old");
  }

  @Override
  boolean start(Change change, int data, int old, @Nullable SourceTable table) {
    InputRecord record = change.record;
    String type = ChangeLog.operation(record, TYPE, ChangeLogFormat.MAXWELL);
    switch (Names.fold(type)) {
      case "insert", "bootstrap-insert" -> change.start(Action.LOGGED_INSERT, data, table);
      case "update" ->
          change.start(Action.LOGGED_UPDATE, withCleared(record, data, old), table).before = old;
      case "delete" -> change.start(Action.LOGGED_DELETE, data, table);
      default -> {
        if (NO_ROW.matcher(type).matches()) {
          return false;
        }
        change.startUnsupported(type, data, table);
      }
    }
    change.key = record.field(record.root(), KEY);
    return true;
  }

  /** Maxwell can leave out nulls. A field that only the old values have has become one. */
  private static int withCleared(InputRecord record, int data, int old) {
    int[] cleared =
        Arrays.stream(record.children(old))
            .filter(field -> record.field(data, record.name(field)) == InputRecord.NONE)
            .toArray();
    if (cleared.length == 0 || !record.is(data, NodeKind.OBJECT)) {
      return data;
    }
    int row = record.copy(data);
    for (int field : cleared) {
      record.setKind(record.copy(field), NodeKind.NULL);
    }
    record.close(row);
    return row;
  }
}
