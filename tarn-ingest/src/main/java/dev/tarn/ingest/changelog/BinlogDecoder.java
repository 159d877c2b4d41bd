package dev.tarn.ingest.changelog;

import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.Name;
import java.util.Locale;
import java.util.function.Consumer;

/** MySQL's binary log, as StreamSets emits it. */
final class BinlogDecoder implements ChangeLog.Decoder {
  private static final Name TYPE = Name.of("Type");
  private static final Name DATABASE = Name.of("Database");
  private static final Name TABLE = Name.of("Table");
  private static final Name DATA = Name.of("Data");
  private static final Name OLD_DATA = Name.of("OldData");

  private final SourceTables tables = new SourceTables();

  @Override
  public void decode(Change change, Consumer<Change> sink) {
    InputRecord record = change.record;
    int root = record.root();
    SourceTable table = tables.read(record, DATABASE, TABLE);
    int data = record.field(root, DATA);
    int oldData = record.field(root, OLD_DATA);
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
    sink.accept(change);
  }
}
