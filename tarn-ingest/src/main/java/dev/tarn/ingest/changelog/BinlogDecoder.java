package dev.tarn.ingest.changelog;

import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.Name;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** MySQL's binary log, as StreamSets emits it. */
final class BinlogDecoder extends RowEventDecoder {
  private static final Name TYPE = Name.of("Type");

  BinlogDecoder() {
    super("Database", "Table", "Data", "OldData");
  }

  @Override
  boolean start(Change change, int data, int oldData, @Nullable SourceTable table) {
    InputRecord record = change.record;
    String operation = FlatDecoder.sdcOperation(record);
    if (operation.isEmpty()) {
      operation = ChangeLog.operation(record, TYPE, ChangeLogFormat.MYSQL_BINLOG);
    }
    switch (operation.toUpperCase(Locale.ROOT)) {
      case "1", "INSERT" -> change.start(Action.LOGGED_INSERT, data, table);
      case "2", "DELETE" ->
          change.start(
              Action.LOGGED_DELETE, record.isMissingOrNull(oldData) ? data : oldData, table);
      case "3", "UPDATE" -> change.start(Action.LOGGED_UPDATE, data, table).before = oldData;
      case "4" -> change.start(Action.UPSERT, data, table);
      case "TRUNCATE" -> change.start(Action.TRUNCATE, InputRecord.NONE, table);
      default -> change.startUnsupported(operation, data, table);
    }
    return true;
  }
}
