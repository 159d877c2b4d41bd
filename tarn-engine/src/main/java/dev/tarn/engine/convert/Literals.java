package dev.tarn.engine.convert;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tarn.core.table.Names;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.duckdb.DuckTypes;
import dev.tarn.engine.statement.RowSource.Cell;
import dev.tarn.engine.statement.RowSource.CellKind;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the everyday literals that fit their columns exactly, which spares a plain {@code INSERT} a
 * query. All else is left to DuckDB, so this need not know a single error or rounding rule.
 */
final class Literals {
  private static final Pattern TYPED = Pattern.compile("([A-Za-z]+) ?'([^']*)'");
  private static final Pattern CAST = Pattern.compile("(?s)CAST\\('(.*)' AS ([A-Z ]+)\\)");
  private static final Pattern FLOATING =
      Pattern.compile("-?(?:\\d{1,30}(?:\\.\\d{1,30})?(?:[eE][-+]?\\d{1,3})?|Infinity)|NaN");
  private static final Pattern ZERO = Pattern.compile("-?[0.]+");
  private static final HexFormat ESCAPED_BYTES = HexFormat.of().withPrefix("\\x");
  private static final JsonFactory JSON = new JsonFactory();
  private static final Map<String, DataType> WHOLE_TYPES =
      Map.of("SMALLINT", DataType.SMALLINT, "INTEGER", DataType.INT, "BIGINT", DataType.BIGINT);
  private static final Pattern WHOLE = Pattern.compile("-?\\d{1,18}");
  private static final Pattern NUMBER = Pattern.compile("-?\\d{1,30}(?:\\.\\d{1,30})?");
  private static final String DAY = "(\\d{4}-\\d\\d-\\d\\d)";
  private static final String CLOCK = "(\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,6})?)";
  private static final Pattern DATE = Pattern.compile(DAY);
  private static final Pattern TIME = Pattern.compile(CLOCK);
  private static final Pattern TIMESTAMP = Pattern.compile(DAY + "[ T]" + CLOCK);
  private static final Pattern INSTANT =
      Pattern.compile(TIMESTAMP.pattern() + "(Z|[-+]\\d\\d(?::\\d\\d)?)");
  private static final Pattern CANONICAL_UUID =
      Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private Literals() {}

  /** One of {@link Values}, or empty if the cell has to be evaluated. */
  static Optional<Object> read(Cell cell, DataType type) {
    String sql = cell.sql();
    try {
      if (cell.kind() == CellKind.STRING) {
        return Optional.ofNullable(
            text(sql.substring(1, sql.length() - 1).replace("''", "'"), type));
      }
      if (cell.kind() == CellKind.NUMBER) {
        return Optional.ofNullable(
            number(sql.endsWith(".") ? sql.substring(0, sql.length() - 1) : sql, type));
      }
      Matcher cast = CAST.matcher(sql);
      if (cast.matches() && !cast.group(1).replace("''", "").contains("'")) {
        return Optional.ofNullable(cast(cast.group(1).replace("''", "'"), cast.group(2), type));
      }
      Matcher typed = TYPED.matcher(sql);
      if (typed.matches() && Names.same(typed.group(1), type.kind().name()) && isTemporal(type)) {
        return Optional.ofNullable(text(typed.group(2), type));
      }
      return Optional.ofNullable(type.equals(DataType.BOOLEAN) ? truth(sql) : null);
    } catch (DateTimeException noSuchTime) {
      return Optional.empty();
    }
  }

  /** False if the cell has to be evaluated, whatever its column's type. */
  static boolean mayRead(Cell cell) {
    return cell.kind() != CellKind.EXPRESSION
        || cell.sql().startsWith("CAST('")
        || TYPED.matcher(cell.sql()).matches()
        || truth(cell.sql()) != null;
  }

  /** A value that fits both its own type and the column's, as a driver's parameters mostly do. */
  private static @Nullable Object cast(String text, String typeName, DataType type) {
    if (typeName.equals(DuckTypes.name(type))) {
      return text(text, type);
    }
    DataType whole = WHOLE_TYPES.get(typeName);
    boolean exact = type.isWholeNumber() || type.kind() == DataType.Kind.DECIMAL;
    return whole != null && exact && number(text, whole) != null ? number(text, type) : null;
  }

  private static boolean isTemporal(DataType type) {
    return type.isTimestamp()
        || type.kind() == DataType.Kind.DATE
        || type.kind() == DataType.Kind.TIME;
  }

  private static @Nullable Object text(String text, DataType type) {
    return switch (type.kind()) {
      case STRING -> text;
      case BOOLEAN -> truth(text);
      case TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL -> number(text, type);
      case DATE -> DATE.matcher(text).matches() ? (int) LocalDate.parse(text).toEpochDay() : null;
      case TIME -> TIME.matcher(text).matches() ? microsOfDay(text) : null;
      case TIMESTAMP -> timestamp(TIMESTAMP.matcher(text));
      case TIMESTAMPTZ -> timestamp(INSTANT.matcher(text));
      case UUID -> CANONICAL_UUID.matcher(text).matches() ? UUID.fromString(text) : null;
      case BINARY -> bytes(text);
      case JSON -> isPlainJson(text) ? text : null;
      case LIST -> null;
    };
  }

  private static @Nullable Object number(String text, DataType type) {
    if (type.isFloatingPoint()) {
      return floating(text, type);
    }
    if (!(type.isWholeNumber() ? WHOLE : NUMBER).matcher(text).matches()) {
      return null;
    }
    return switch (type.kind()) {
      case TINYINT -> within(text, Byte.MIN_VALUE, Byte.MAX_VALUE);
      case SMALLINT -> within(text, Short.MIN_VALUE, Short.MAX_VALUE);
      case INT -> within(text, Integer.MIN_VALUE, Integer.MAX_VALUE);
      case BIGINT -> Long.valueOf(text);
      case DECIMAL -> decimal(new BigDecimal(text), type);
      default -> null;
    };
  }

  private static @Nullable Number floating(String text, DataType type) {
    if (!FLOATING.matcher(text).matches()) {
      return null;
    }
    Number value =
        type.equals(DataType.FLOAT) ? (Number) Float.valueOf(text) : (Number) Double.valueOf(text);
    boolean overflows = Double.isInfinite(value.doubleValue()) && !text.endsWith("Infinity");
    boolean vanishes = value.doubleValue() == 0 && !ZERO.matcher(text).matches();
    return overflows || vanishes ? null : value;
  }

  private static @Nullable ByteBuffer bytes(String text) {
    try {
      return ByteBuffer.wrap(ESCAPED_BYTES.parseHex(text));
    } catch (IllegalArgumentException notAllEscaped) {
      return null;
    }
  }

  /** Parsers differ on escaped surrogates and on numbers beyond a double. */
  private static boolean isPlainJson(String text) {
    try (JsonParser parser = JSON.createParser(text)) {
      int values = 0;
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token.isNumeric() && Double.isInfinite(parser.getDoubleValue())) {
          return false;
        }
        values += parser.getParsingContext().inRoot() ? 1 : 0;
      }
      return values == 1 && !text.contains("\\ud") && !text.contains("\\uD");
    } catch (IOException invalid) {
      return false;
    }
  }

  private static @Nullable Integer within(String text, int lowest, int highest) {
    long value = Long.parseLong(text);
    return (value < lowest || value > highest) ? null : (int) value;
  }

  private static @Nullable BigDecimal decimal(BigDecimal value, DataType type) {
    BigDecimal scaled = value.setScale(type.scale(), RoundingMode.DOWN);
    return (scaled.compareTo(value) == 0 && scaled.precision() <= type.precision()) ? scaled : null;
  }

  private static @Nullable Boolean truth(String text) {
    return (Names.same(text, "true") || Names.same(text, "false")) ? Boolean.valueOf(text) : null;
  }

  private static @Nullable Long timestamp(Matcher parts) {
    if (!parts.matches()) {
      return null;
    }
    ZoneOffset offset = parts.groupCount() > 2 ? ZoneOffset.of(parts.group(3)) : ZoneOffset.UTC;
    long midnight = LocalDate.parse(parts.group(1)).toEpochSecond(LocalTime.MIDNIGHT, offset);
    return midnight * 1_000_000 + microsOfDay(parts.group(2));
  }

  private static long microsOfDay(String clock) {
    return LocalTime.parse(clock).toNanoOfDay() / 1000;
  }
}
