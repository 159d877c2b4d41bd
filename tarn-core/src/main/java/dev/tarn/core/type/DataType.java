package dev.tarn.core.type;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import org.jspecify.annotations.Nullable;

/**
 * The type of a stored column.
 *
 * @param precision the digits of a decimal, or the declared fraction digits of a time or timestamp.
 *     Times always keep microseconds; their precision only tells which unit a source counts in.
 * @param element the type of a list's items
 */
public record DataType(Kind kind, int precision, int scale, @Nullable DataType element) {
  public static final int MAX_DECIMAL_PRECISION = 38;
  static final int MICROSECOND_PRECISION = 6;

  public static final DataType BOOLEAN = of(Kind.BOOLEAN);
  public static final DataType TINYINT = of(Kind.TINYINT);
  public static final DataType SMALLINT = of(Kind.SMALLINT);
  public static final DataType INT = of(Kind.INT);
  public static final DataType BIGINT = of(Kind.BIGINT);
  public static final DataType FLOAT = of(Kind.FLOAT);
  public static final DataType DOUBLE = of(Kind.DOUBLE);
  public static final DataType STRING = of(Kind.STRING);
  public static final DataType BINARY = of(Kind.BINARY);
  public static final DataType DATE = of(Kind.DATE);
  public static final DataType TIME = temporal(Kind.TIME, MICROSECOND_PRECISION);
  public static final DataType TIMESTAMP = temporal(Kind.TIMESTAMP, MICROSECOND_PRECISION);
  public static final DataType TIMESTAMPTZ = temporal(Kind.TIMESTAMPTZ, MICROSECOND_PRECISION);
  public static final DataType UUID = of(Kind.UUID);
  public static final DataType JSON = of(Kind.JSON);

  /** A type without its parameters. */
  public enum Kind {
    BOOLEAN,
    TINYINT,
    SMALLINT,
    INT,
    BIGINT,
    FLOAT,
    DOUBLE,
    DECIMAL,
    STRING,
    BINARY,
    DATE,
    TIME,
    TIMESTAMP,
    TIMESTAMPTZ,
    UUID,
    JSON,
    LIST
  }

  public static DataType decimal(int precision, int scale) {
    if (precision < 1 || precision > MAX_DECIMAL_PRECISION || scale < 0 || scale > precision) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "DECIMAL(%d,%d) is not a type: use 1 to 38 digits, and a scale no larger than that",
          precision,
          scale);
    }
    return new DataType(Kind.DECIMAL, precision, scale, null);
  }

  /** A TIME, TIMESTAMP or TIMESTAMPTZ with a declared number of fraction digits. */
  public static DataType temporal(Kind kind, int precision) {
    if (precision < 0 || precision > MICROSECOND_PRECISION) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "%s(%d) is not a type: Tarn keeps microseconds, so use 0 to 6 digits",
          kind,
          precision);
    }
    return new DataType(kind, precision, 0, null);
  }

  public static DataType listOf(DataType element) {
    return new DataType(Kind.LIST, 0, 0, element);
  }

  private static DataType of(Kind kind) {
    return new DataType(kind, 0, 0, null);
  }

  /** The type of this list's items. */
  public DataType itemType() {
    return requireNonNull(element, "not a list");
  }

  public boolean isWholeNumber() {
    return kind == Kind.TINYINT || kind == Kind.SMALLINT || kind == Kind.INT || kind == Kind.BIGINT;
  }

  public boolean isFloatingPoint() {
    return kind == Kind.FLOAT || kind == Kind.DOUBLE;
  }

  public boolean isTimestamp() {
    return kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ;
  }

  /** The type as DDL spells it, which {@link TypeNames#parse} reads back. */
  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL -> "DECIMAL(" + precision + "," + scale + ")";
      case LIST -> itemType() + "[]";
      case TIME, TIMESTAMP, TIMESTAMPTZ ->
          precision == MICROSECOND_PRECISION ? kind.name() : kind + "(" + precision + ")";
      default -> kind.name();
    };
  }
}
