package dev.tarn.live.database;

import dev.tarn.core.type.DataType;
import java.util.Optional;

/** For each server's types, the column that {@code --create} makes of Debezium's events. */
final class ColumnTypes {
  private ColumnTypes() {}

  static Optional<DataType> postgres(String type) {
    if (type.endsWith("[]")) {
      return postgres(type.substring(0, type.length() - 2))
          .filter(item -> item.isWholeNumber() || item.equals(DataType.STRING))
          .map(DataType::listOf);
    }
    return Optional.ofNullable(
        switch (Shape.withoutDigits(type)) {
          case "boolean" -> DataType.BOOLEAN;
          case "smallint" -> DataType.SMALLINT;
          case "integer" -> DataType.INT;
          case "bigint" -> DataType.BIGINT;
          case "real" -> DataType.FLOAT;
          case "double precision" -> DataType.DOUBLE;
          case "numeric" -> Shape.decimal(type);
          case "text", "character varying", "character", "interval", "inet", "cidr", "xml" ->
              DataType.STRING;
          case "date" -> DataType.DATE;
          case "time without time zone" -> DataType.TIME;
          case "timestamp without time zone" -> Shape.timestamp(type, 6);
          case "timestamp with time zone" -> DataType.TIMESTAMPTZ;
          case "json", "jsonb" -> DataType.JSON;
          case "uuid" -> DataType.UUID;
          case "bytea" -> DataType.BINARY;
          default -> null;
        });
  }

  static Optional<DataType> mysql(String type) {
    boolean unsigned = type.contains(" unsigned");
    return Optional.ofNullable(
        switch (type.replaceFirst("(?s)[ (].*", "")) {
          case "tinyint" -> DataType.SMALLINT;
          case "smallint" -> unsigned ? DataType.INT : DataType.SMALLINT;
          case "mediumint", "year" -> DataType.INT;
          case "int" -> unsigned ? DataType.BIGINT : DataType.INT;
          case "bigint" -> unsigned ? DataType.decimal(20, 0) : DataType.BIGINT;
          case "float" -> DataType.FLOAT;
          case "double" -> DataType.DOUBLE;
          case "decimal" -> Shape.decimal(type);
          case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set" ->
              DataType.STRING;
          case "date" -> DataType.DATE;
          case "time" -> DataType.TIME;
          case "datetime" -> Shape.timestamp(type, 0);
          case "timestamp" -> DataType.TIMESTAMPTZ;
          case "json" -> DataType.JSON;
          case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" ->
              DataType.BINARY;
          default -> null;
        });
  }

  static Optional<DataType> sqlServer(String type) {
    return Optional.ofNullable(
        switch (Shape.withoutDigits(type)) {
          case "bit" -> DataType.BOOLEAN;
          case "tinyint", "smallint" -> DataType.SMALLINT;
          case "int" -> DataType.INT;
          case "bigint" -> DataType.BIGINT;
          case "real" -> DataType.FLOAT;
          case "float" -> DataType.DOUBLE;
          case "decimal", "numeric", "money", "smallmoney" -> Shape.decimal(type);
          case "char", "varchar", "nchar", "nvarchar", "uniqueidentifier", "xml" -> DataType.STRING;
          case "date" -> DataType.DATE;
          case "time" -> DataType.TIME;
          case "datetime", "smalldatetime", "datetime2" -> DataType.TIMESTAMP;
          case "datetimeoffset" -> DataType.TIMESTAMPTZ;
          case "binary", "varbinary" -> DataType.BINARY;
          default -> null;
        });
  }
}
