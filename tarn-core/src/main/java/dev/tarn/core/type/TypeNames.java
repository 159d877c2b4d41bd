package dev.tarn.core.type;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.type.DataType.Kind;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads type names, in Tarn's spelling and in those of DuckDB, PostgreSQL, Impala and Flink. */
public final class TypeNames {
  private static final Pattern LIST = Pattern.compile("(.+?) ?\\[ ?\\]|(?:ARRAY|LIST) ?<(.+)>");
  private static final Pattern SCALAR =
      Pattern.compile(
          "([A-Z0-9_ ]+?) ?(?:\\( ?(\\d{1,9}) ?(?:, ?(\\d{1,9}) ?)?\\))?"
              + " ?(WITH(?:OUT| LOCAL)? TIME ZONE)?");

  private TypeNames() {}

  public static DataType parse(String name) {
    return find(name)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.INVALID_DEFINITION,
                    "%s is not a column type: use BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT,"
                        + " DOUBLE, DECIMAL(p,s), STRING, BINARY, DATE, TIME, TIMESTAMP,"
                        + " TIMESTAMPTZ, UUID, JSON, or a list such as INT[]",
                    name));
  }

  /** Empty when no column can have a type of this name. */
  public static Optional<DataType> find(String name) {
    String text = name.strip().replaceAll("\\s+", " ").toUpperCase(Locale.ROOT);
    Matcher list = LIST.matcher(text);
    if (list.matches()) {
      return find(list.group(list.group(1) == null ? 2 : 1)).map(DataType::listOf);
    }
    Matcher scalar = SCALAR.matcher(text);
    if (!scalar.matches()) {
      return Optional.empty();
    }
    String zone = scalar.group(4);
    boolean zoned = zone != null && !zone.startsWith("WITHOUT");
    return Optional.ofNullable(
        scalar(scalar.group(1) + (zoned ? "TZ" : ""), scalar.group(2), scalar.group(3)));
  }

  private static @Nullable DataType scalar(
      String name, @Nullable String precision, @Nullable String scale) {
    int digits = precision == null ? DataType.MICROSECOND_PRECISION : Integer.parseInt(precision);
    return switch (name) {
      case "BOOLEAN", "BOOL" -> DataType.BOOLEAN;
      case "TINYINT", "INT1" -> DataType.TINYINT;
      case "SMALLINT", "INT2" -> DataType.SMALLINT;
      case "INT", "INTEGER", "INT4" -> DataType.INT;
      case "BIGINT", "INT8", "LONG" -> DataType.BIGINT;
      // FLOAT(n) counts binary digits, and a FLOAT has 24.
      case "FLOAT" -> digits > 24 ? DataType.DOUBLE : DataType.FLOAT;
      case "REAL", "FLOAT4" -> DataType.FLOAT;
      case "DOUBLE", "DOUBLE PRECISION", "FLOAT8" -> DataType.DOUBLE;
      case "DECIMAL", "NUMERIC", "DEC" ->
          precision == null
              ? DataType.decimal(18, 3)
              : DataType.decimal(digits, scale == null ? 0 : Integer.parseInt(scale));
      case "STRING", "VARCHAR", "TEXT", "CHAR", "CHARACTER", "CHARACTER VARYING" -> DataType.STRING;
      case "BINARY", "VARBINARY", "BLOB", "BYTEA", "BYTES" -> DataType.BINARY;
      case "DATE" -> DataType.DATE;
      case "TIME" -> DataType.temporal(Kind.TIME, digits);
      case "TIMESTAMP", "DATETIME" -> DataType.temporal(Kind.TIMESTAMP, digits);
      case "TIMESTAMPTZ", "TIMESTAMP_LTZ" -> DataType.temporal(Kind.TIMESTAMPTZ, digits);
      case "UUID" -> DataType.UUID;
      case "JSON", "JSONB" -> DataType.JSON;
      default -> null;
    };
  }
}
