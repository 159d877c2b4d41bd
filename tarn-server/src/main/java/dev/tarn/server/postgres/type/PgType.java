package dev.tarn.server.postgres.type;

import dev.tarn.core.table.Names;

/** The types of PostgreSQL that Tarn sends or takes. */
public enum PgType {
  BOOL(16, 1000, "boolean", 1, 'B', "BOOLEAN"),
  BYTEA(17, 1001, "bytea", -1, 'U', "BLOB"),
  INT8(20, 1016, "bigint", 8, 'N', "BIGINT"),
  INT2(21, 1005, "smallint", 2, 'N', "SMALLINT"),
  INT4(23, 1007, "integer", 4, 'N', "INTEGER"),
  TEXT(25, 1009, "text", -1, 'S', "VARCHAR"),
  JSON(114, 199, "json", -1, 'U', "JSON"),
  FLOAT4(700, 1021, "real", 4, 'N', "FLOAT"),
  FLOAT8(701, 1022, "double precision", 8, 'N', "DOUBLE"),
  DATE(1082, 1182, "date", 4, 'D', "DATE"),
  TIME(1083, 1183, "time without time zone", 8, 'D', "TIME"),
  TIMESTAMP(1114, 1115, "timestamp without time zone", 8, 'D', "TIMESTAMP"),
  TIMESTAMPTZ(1184, 1185, "timestamp with time zone", 8, 'D', "TIMESTAMP WITH TIME ZONE"),
  INTERVAL(1186, 1187, "interval", 16, 'T', "INTERVAL"),
  TIMETZ(1266, 1270, "time with time zone", 12, 'D', "TIME WITH TIME ZONE"),
  NUMERIC(1700, 1231, "numeric", -1, 'N', "DECIMAL(18,3)"),
  UUID(2950, 2951, "uuid", 16, 'U', "UUID"),

  // Only parameters have these.
  CHAR(18, 1002, "\"char\"", 1, 'Z', "VARCHAR"),
  NAME(19, 1003, "name", 64, 'S', "VARCHAR"),
  OID(26, 1028, "oid", 4, 'N', "BIGINT"),
  BPCHAR(1042, 1014, "character", -1, 'S', "VARCHAR"),
  VARCHAR(1043, 1015, "character varying", -1, 'S', "VARCHAR"),
  JSONB(3802, 3807, "jsonb", -1, 'U', "JSON");

  private final int oid;
  private final int arrayOid;
  private final String sqlName;
  private final int length;
  private final char category;
  private final String duckName;

  PgType(int oid, int arrayOid, String sqlName, int length, char category, String duckName) {
    this.oid = oid;
    this.arrayOid = arrayOid;
    this.sqlName = sqlName;
    this.length = length;
    this.category = category;
    this.duckName = duckName;
  }

  public int oid() {
    return oid;
  }

  public int arrayOid() {
    return arrayOid;
  }

  /** As {@code pg_type} has it. */
  public String catalogName() {
    return Names.fold(name());
  }

  /** As {@code format_type} gives it. */
  public String sqlName() {
    return sqlName;
  }

  /** In bytes, or -1 if it varies. */
  public int length() {
    return length;
  }

  public char category() {
    return category;
  }

  String duckName() {
    return duckName;
  }
}
