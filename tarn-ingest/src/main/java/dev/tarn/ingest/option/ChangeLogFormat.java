package dev.tarn.ingest.option;

/** What a record says about a change. */
public enum ChangeLogFormat {
  NONE,
  SQL_SERVER,
  ORACLE_CDC,
  MYSQL_BINLOG,
  MONGODB_OPLOG,
  DEBEZIUM,
  MAXWELL,
  CANAL,
  GOLDENGATE
}
