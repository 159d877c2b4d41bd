package dev.tarn.live.database;

import dev.tarn.core.type.DataType;
import dev.tarn.ingest.convert.ColumnSurvey;
import io.debezium.spi.converter.RelationalColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads arrays from PostgreSQL's own text. A column's declared dimensions bind none of its values,
 * and Debezium turns the rows of a nested one into NULLs or into the names of Java objects.
 */
final class PostgresArrays {
  private PostgresArrays() {}

  /** The type of a built-in array's items, for those that Debezium takes as lists. */
  static Optional<DataType> itemType(RelationalColumn column) {
    return Optional.ofNullable(
        switch (column.typeName()) {
          case "_bool" -> DataType.BOOLEAN;
          case "_int2" -> DataType.SMALLINT;
          case "_int4" -> DataType.INT;
          case "_int8", "_oid" -> DataType.BIGINT;
          case "_float4" -> DataType.FLOAT;
          case "_float8" -> DataType.DOUBLE;
          case "_numeric" ->
              ColumnSurvey.decimalType(column.length().orElse(0), column.scale().orElse(0));
          case "_date" -> DataType.DATE;
          case "_time" -> DataType.TIME;
          case "_timestamp" -> DataType.TIMESTAMP;
          case "_timestamptz" -> DataType.TIMESTAMPTZ;
          case "_uuid" -> DataType.UUID;
          case "_json", "_jsonb" -> DataType.JSON;
          case "_text",
              "_varchar",
              "_bpchar",
              "_char",
              "_timetz",
              "_inet",
              "_cidr",
              "_macaddr",
              "_macaddr8",
              "_int4range",
              "_int8range",
              "_numrange",
              "_daterange",
              "_tsrange",
              "_tstzrange",
              "_citext",
              "_ltree" ->
              DataType.STRING;
          default -> null;
        });
  }

  /**
   * The text of each item. A nested array is one item instead: a NUL, which no text of PostgreSQL
   * has, and then the whole array.
   */
  static List<@Nullable String> items(String literal) {
    // Bounds, as in [0:1]={1,2}, come first where they are not the usual ones.
    int start = literal.indexOf('{');
    List<@Nullable String> items = new ArrayList<>();
    if (literal.startsWith("{", start + 1)) {
      items.add("\0" + literal);
      return items;
    }
    for (int at = start + 1; at < literal.length() - 1; at++) {
      boolean quoted = literal.charAt(at) == '"';
      StringBuilder text = new StringBuilder();
      if (quoted) {
        for (at++; literal.charAt(at) != '"'; at++) {
          text.append(literal.charAt(literal.charAt(at) == '\\' ? ++at : at));
        }
        at++;
      } else {
        for (; literal.charAt(at) != ',' && literal.charAt(at) != '}'; at++) {
          text.append(literal.charAt(at));
        }
      }
      items.add(!quoted && "NULL".contentEquals(text) ? null : text.toString());
    }
    return items;
  }
}
