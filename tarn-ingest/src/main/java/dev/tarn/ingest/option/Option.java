package dev.tarn.ingest.option;

import java.util.Locale;

/** Every ingest option, as the command line and pipeline files spell it. */
public enum Option {
  TABLE("NAME", "The table, or an expression that gives it. Default: the one that the log names."),
  CREATE("", "Create missing tables, and follow added and widened columns."),
  PRIMARY_KEY("[TABLE=]COLUMNS", "The key of a table that --create makes. Repeatable."),
  FORMAT("FORMAT", "csv, json, sdc-json, parquet or avro. Default: by name and content."),
  CHANGE_LOG_FORMAT(
      "FORMAT",
      "none (default), debezium, maxwell, canal, goldengate, sql-server, oracle-cdc, mysql-binlog"
          + " or mongodb-oplog."),
  INCLUDE("PATTERN", "Take only the source tables that match, as in public.order*. Repeatable."),
  FOLLOW("", "Keep reading as the source grows."),
  FROM_START("", "Ignore the saved position."),
  SNAPSHOT("PATTERN", "A database: read these tables again in full. Repeatable."),
  DROP_SLOT("", "A database: remove Tarn's replication slot and saved place, and end."),
  REPLAY_ERRORS("", "Apply the records in sys.errors again, in place of a source."),
  DEFAULT_OPERATION(
      "OPERATION", "upsert (default; insert for a log table), insert, update or delete."),
  UNSUPPORTED_OPERATION("ACTION", "error (default), discard or default."),
  ON_RECORD_ERROR("ACTION", "error (default; to sys.errors), discard or stop."),
  MAP("PATH=COLUMN", "Fill a column from a field, as in /info/title=label. Repeatable."),
  REQUIRED_FIELD("PATH", "A field that each record must have. Repeatable."),
  PRECONDITION("EXPRESSION", "A condition that each record must meet. Repeatable."),
  PARAMETER("NAME=VALUE", "A value that expressions can read by name. Repeatable."),
  DECIMAL_MODE("MODE", "Debezium without schemas: precise (default; base64), string or double."),
  TIME_UNIT(
      "[COLUMN=]UNIT",
      "What a whole number counts in a time column: seconds, millis, micros or nanos. Repeatable."),
  BIGINT(
      "[COLUMN=]SIGN",
      "Debezium from MySQL: whether a BIGINT is signed or unsigned there. Repeatable."),
  ENCODING("CHARSET", "The text's encoding. Default: UTF-8, UTF-16 or Windows-1252, by content."),
  SEPARATOR("CHARACTER", "CSV: the separator, or tab. Default: by content."),
  HEADER_LINE("LINE", "CSV: the line that names the columns. Default: by content."),
  COLUMNS("NAMES", "CSV: the column names of a file that has no header."),
  DECIMAL_SEPARATOR("MARK", "point or comma. Default: by content."),
  DATE_ORDER(
      "ORDER",
      "day-first, month-first or year-first, for dates like 03/04/26. Default: by content."),
  FIRST_YEAR("YEAR", "The earliest year that two digits stand for, such as 1950."),
  MUTATION_BUFFER_SPACE("RECORDS", "Records in each write. Default: 32768, and 1000 for Kudu."),
  MAX_WORKER_THREADS("THREADS", "Tables written at once. Default: 0, for twice the cores."),
  OPERATION_TIMEOUT("MILLISECONDS", "Kudu: how long a write may take. Default: 10000."),
  ADMIN_OPERATION_TIMEOUT("MILLISECONDS", "How long reaching a server may take. Default: 30000."),
  EXTERNAL_CONSISTENCY("MODE", "Kudu: client-propagated (default) or commit-wait."),
  KUDU_MASTERS("ADDRESSES", "Kudu: write to this cluster's tables, as host:port,host:port.");

  private final String label;
  private final String description;

  Option(String label, String description) {
    this.label = label;
    this.description = description;
  }

  /** The name in a pipeline file. */
  public String key() {
    return spelling(this);
  }

  public String flag() {
    return "--" + key();
  }

  /** What the help calls the value. */
  public String label() {
    return label;
  }

  public String description() {
    return description;
  }

  public boolean isSwitch() {
    return label.isEmpty();
  }

  public boolean isRepeatable() {
    return description.endsWith("Repeatable.");
  }

  /** A constant as users type it. */
  public static String spelling(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
