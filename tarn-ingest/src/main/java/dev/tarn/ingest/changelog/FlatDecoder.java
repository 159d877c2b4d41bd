package dev.tarn.ingest.changelog;

import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Records that are their own row: plain ones, and those from SQL Server and Oracle CDC. */
final class FlatDecoder implements ChangeLog.Decoder {
  private static final Name SDC_OPERATION = Name.of("sdc.operation.type");
  private static final List<Name> CDC_OPERATION = names("__$operation", "jdbc.__$operation");
  private static final List<Name> TRACKING_OPERATION =
      names("SYS_CHANGE_OPERATION", "jdbc.SYS_CHANGE_OPERATION");
  private static final List<Name> SCHEMA = names("jdbc.cdc.source_schema_name", "schema");
  private static final List<Name> TABLE =
      names("jdbc.cdc.source_name", "jdbc.tables", "oracle.cdc.table");

  /** Change data capture gives the whole row, unlike change tracking. No record can spell this. */
  private static final String AFTER_IMAGE = "\0after-image";

  private final ChangeLogFormat format;
  private final SourceTables tables = new SourceTables();

  FlatDecoder(ChangeLogFormat format) {
    this.format = format;
  }

  /** The record's {@code sdc.operation.type}, or empty. */
  static String sdcOperation(InputRecord record) {
    int node = record.attribute(SDC_OPERATION);
    return record.isMissingOrNull(node)
        ? ""
        : JsonText.plain(record, node).replaceFirst("^\\+?0*(?=\\d)", "");
  }

  @Override
  public void decode(Change change, Consumer<Change> sink) {
    InputRecord record = change.record;
    boolean logged = format != ChangeLogFormat.NONE;
    String operation =
        format == ChangeLogFormat.SQL_SERVER ? sqlServerOperation(record) : sdcOperation(record);
    if (format == ChangeLogFormat.SQL_SERVER && operation.equals("5")) {
      return;
    }
    Action action =
        switch (operation) {
          case "" -> Action.DEFAULT;
          case "1" -> logged ? Action.LOGGED_INSERT : Action.INSERT;
          case "2" -> logged ? Action.LOGGED_DELETE : Action.DELETE;
          case "3" -> logged ? Action.LOGGED_PARTIAL_UPDATE : Action.UPDATE;
          case "4" -> Action.UPSERT;
          case AFTER_IMAGE -> Action.LOGGED_UPDATE;
          default -> Action.UNSUPPORTED;
        };
    SourceTable table =
        logged ? tables.read(record, first(record, SCHEMA), first(record, TABLE), false) : null;
    change.unsupported = operation;
    sink.accept(change.start(action, record.root(), table));
  }

  /** SQL Server's own operation as StreamSets' code, in which 5 is a before-image. */
  private static String sqlServerOperation(InputRecord record) {
    int node = first(record, CDC_OPERATION);
    String own =
        JsonText.plainOrNull(
            record, node != InputRecord.NONE ? node : first(record, TRACKING_OPERATION));
    if (own == null) {
      return sdcOperation(record);
    }
    // A spreadsheet may have made 2 into 2.0 or 2E+00.
    return switch (own.length() == 1 ? own : own.replaceFirst("(\\.0+)?([eE]\\+?0+)?$", "")) {
      case "1", "D" -> "2";
      case "2", "I" -> "1";
      case "3" -> "5";
      case "U" -> "3";
      case "4" -> AFTER_IMAGE;
      case "5" -> "4";
      default -> "'" + own + "'";
    };
  }

  private static int first(InputRecord record, List<Name> names) {
    for (Name name : names) {
      int attribute = record.attribute(name);
      int node = attribute != InputRecord.NONE ? attribute : record.field(record.root(), name);
      if (node != InputRecord.NONE) {
        return node;
      }
    }
    return InputRecord.NONE;
  }

  private static List<Name> names(String... names) {
    return Stream.of(names).map(Name::of).toList();
  }
}
