package dev.tarn.ingest.changelog;

import dev.tarn.core.table.Names;
import dev.tarn.core.type.DataType;
import dev.tarn.ingest.convert.ColumnSurvey;
import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Canal's flat messages, each with many rows whose values are all text. */
final class CanalDecoder implements ChangeLog.Decoder {
  private static final Name TYPE = Name.of("type");

  private final SourceTables tables = new SourceTables();
  private final Map<String, DataType> types = new HashMap<>();

  @Override
  public void decode(Change change, Consumer<Change> sink) {
    InputRecord record = change.record;
    int root = record.root();
    SourceTable table =
        tables.read(record, record.field(root, "database"), record.field(root, "table"), false);
    String type = ChangeLog.operation(record, TYPE, ChangeLogFormat.CANAL).toUpperCase(Locale.ROOT);
    if (type.equals("TRUNCATE")) {
      sink.accept(change.start(Action.TRUNCATE, InputRecord.NONE, table));
      return;
    }
    if (record.isTrue(record.field(root, "isDdl"))
        || type.equals("QUERY")
        || type.equals("MHEARTBEAT")) {
      return;
    }
    int data = record.field(root, "data");
    if (!record.is(data, NodeKind.ARRAY)) {
      throw ChangeLog.notOfFormat(Name.of("data with a list of rows"), ChangeLogFormat.CANAL);
    }
    int[] rows = record.children(data);
    int[] old = record.children(record.field(root, "old"));
    for (int i = 0; i < rows.length; i++) {
      applyTypes(record, rows[i], record.field(root, "mysqlType"));
      switch (type) {
        case "INSERT", "INIT" -> change.start(Action.LOGGED_INSERT, rows[i], table);
        case "UPDATE" -> change.start(Action.LOGGED_UPDATE, rows[i], table);
        case "DELETE" -> change.start(Action.LOGGED_DELETE, rows[i], table);
        default -> change.startUnsupported(type, rows[i], table);
      }
      if (type.equals("UPDATE") && i < old.length) {
        applyTypes(record, old[i], record.field(root, "mysqlType"));
        change.before = old[i];
      }
      change.key = record.field(root, "pkNames");
      sink.accept(change);
    }
  }

  private void applyTypes(InputRecord record, int row, int mysqlTypes) {
    for (int field : record.children(row)) {
      String name = JsonText.plainOrNull(record, record.field(mysqlTypes, record.name(field)));
      if (name != null) {
        DataType type = types.computeIfAbsent(name, CanalDecoder::columnType);
        record.declare(field, type);
        if (type.equals(DataType.BINARY) && record.is(field, NodeKind.STRING)) {
          record.setBytes(
              field, NodeKind.BYTES, record.text(field).getBytes(StandardCharsets.ISO_8859_1));
        }
      }
    }
  }

  private static DataType columnType(String mysqlType) {
    String name = Names.fold(mysqlType);
    boolean unsigned = name.contains("unsigned");
    Matcher digits = Pattern.compile("\\((\\d\\d?), ?(\\d\\d?)\\)").matcher(name);
    return switch (name.replaceFirst("(?s)[ (].*", "")) {
      case "tinyint", "smallint", "mediumint", "year" -> DataType.INT;
      case "int", "integer" -> unsigned ? DataType.BIGINT : DataType.INT;
      case "bigint" -> unsigned ? DataType.decimal(20, 0) : DataType.BIGINT;
      case "decimal", "numeric" ->
          digits.find()
              ? ColumnSurvey.decimalType(
                  Integer.parseInt(digits.group(1)), Integer.parseInt(digits.group(2)))
              : ColumnSurvey.ANY_DECIMAL;
      case "float" -> DataType.FLOAT;
      case "double" -> DataType.DOUBLE;
      case "date" -> DataType.DATE;
      case "datetime", "timestamp" -> DataType.TIMESTAMP;
      case "json" -> DataType.JSON;
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> DataType.BINARY;
      default -> DataType.STRING;
    };
  }
}
