package dev.tarn.ingest.changelog;

import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.record.FieldPath;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import java.util.List;
import java.util.function.Consumer;

/** Turns the records of one format into changes. */
public final class ChangeLog {
  private final Change change;
  private final Decoder decoder;

  /** Finds none, one or several changes in the record that a change points to. */
  interface Decoder {
    void decode(Change change, Consumer<Change> sink);
  }

  /** Decodes whatever the given record holds at the time. */
  public ChangeLog(ChangeLogFormat format, InputRecord record) {
    this.decoder =
        switch (format) {
          case NONE, SQL_SERVER, ORACLE_CDC -> new FlatDecoder(format);
          case MYSQL_BINLOG -> new BinlogDecoder();
          case MONGODB_OPLOG -> new OplogDecoder();
          case DEBEZIUM -> new DebeziumDecoder();
          case MAXWELL -> new MaxwellDecoder();
          case CANAL -> new CanalDecoder();
          case GOLDENGATE -> new GoldenGateDecoder();
        };
    List<String> rowPaths =
        switch (format) {
          case NONE, SQL_SERVER, ORACLE_CDC -> List.of();
          case MYSQL_BINLOG -> List.of("/Data");
          case MONGODB_OPLOG -> List.of("/o/$set", "/o", "/fullDocument");
          case DEBEZIUM ->
              List.of("/after", "/payload/after", "/value/after", "/value/payload/after");
          case MAXWELL -> List.of("/data");
          case CANAL -> List.of("/data[0]", "/data");
          case GOLDENGATE -> List.of("/after");
        };
    this.change = new Change(record, rowPaths.stream().map(FieldPath::parse).toList());
  }

  public InputRecord record() {
    return change.record;
  }

  /** Passes on each change. Tombstones, heartbeats and before-images hold none. */
  public void decode(Consumer<Change> sink) {
    if (change.record.kind(change.record.root()) != NodeKind.NULL) {
      decoder.decode(change, sink);
    }
  }

  /**
   * The text of the field that names a record's operation, without which it is of another format.
   */
  static String operation(InputRecord record, Name field, ChangeLogFormat format) {
    String operation = JsonText.plainOrNull(record, record.field(record.root(), field));
    if (operation == null) {
      throw notOfFormat(field, format);
    }
    return operation;
  }

  static RecordException notOfFormat(Name field, ChangeLogFormat format) {
    return RecordException.malformed(
        "The record has no field %s, so it is not from a %s log: check --change-log-format",
        field, Option.spelling(format));
  }
}
