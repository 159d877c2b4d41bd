package dev.tarn.server.postgres.type;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The type of a column or a parameter as a client sees it.
 *
 * @param modifier a decimal's digits as PostgreSQL packs them, or -1
 */
public record WireType(PgType scalar, boolean isArray, int modifier) {
  public static final WireType TEXT = of(PgType.TEXT);

  private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d+), ?(\\d+)\\)");
  private static final Pattern LIST = Pattern.compile("(?s)(.*)\\[\\d*]");
  private static final Map<String, PgType> BY_DUCK_NAME = byDuckName();

  public static WireType of(PgType scalar) {
    return new WireType(scalar, false, -1);
  }

  /**
   * The type that carries one of DuckDB's. What nests goes as JSON, since PostgreSQL's arrays must
   * be rectangular, and all that has no counterpart goes as text.
   */
  public static WireType carrying(String duckType) {
    PgType plain = BY_DUCK_NAME.get(duckType);
    if (plain != null) {
      return of(plain);
    }
    Matcher decimal = DECIMAL.matcher(duckType);
    if (decimal.matches()) {
      int digits = Integer.parseInt(decimal.group(1)) << 16 | Integer.parseInt(decimal.group(2));
      return new WireType(PgType.NUMERIC, false, digits + 4);
    }
    Matcher list = LIST.matcher(duckType);
    if (list.matches() && !nests(list.group(1))) {
      WireType item = carrying(list.group(1));
      return new WireType(item.scalar, true, item.modifier);
    }
    return nests(duckType) ? of(PgType.JSON) : TEXT;
  }

  /** Empty for 0, which leaves the type open, and for those that Tarn does not have. */
  public static Optional<WireType> withOid(int oid) {
    for (PgType type : PgType.values()) {
      if (type.oid() == oid || type.arrayOid() == oid) {
        return Optional.of(new WireType(type, type.oid() != oid, -1));
      }
    }
    return Optional.empty();
  }

  public int oid() {
    return isArray ? scalar.arrayOid() : scalar.oid();
  }

  public int length() {
    return isArray ? -1 : scalar.length();
  }

  public String duckName() {
    return scalar.duckName() + (isArray ? "[]" : "");
  }

  /** A decimal's digits, or null. */
  public @Nullable Integer precision() {
    return modifier < 0 ? null : (modifier - 4) >> 16;
  }

  public @Nullable Integer scale() {
    return modifier < 0 ? null : (modifier - 4) & 0xffff;
  }

  public WireType withoutDigits() {
    return new WireType(scalar, isArray, -1);
  }

  /** Whether values of another type can be sent as this one without loss. */
  public boolean canCarry(WireType other) {
    if (modifier >= 0 && !Objects.equals(scale(), other.scale())) {
      // A driver rounds to the scale that it was told.
      return other.scalar.name().startsWith("INT") && isArray == other.isArray;
    }
    return oid() == other.oid()
        || oid() == TEXT.oid()
        || (isArray == other.isArray && scalar == PgType.NUMERIC && other.scalar.category() == 'N');
  }

  private static boolean nests(String duckType) {
    return duckType.endsWith("]") || duckType.matches("(?s)(STRUCT|TUPLE|MAP|UNION|VARIANT).*");
  }

  private static Map<String, PgType> byDuckName() {
    Map<String, PgType> types = new HashMap<>();
    for (PgType type : PgType.values()) {
      if (type != PgType.NUMERIC) {
        types.putIfAbsent(type.duckName(), type);
      }
    }
    Map.of(
            "TINYINT UTINYINT", PgType.INT2,
            "USMALLINT", PgType.INT4,
            "UINTEGER", PgType.INT8,
            "UBIGINT HUGEINT UHUGEINT BIGNUM", PgType.NUMERIC,
            "TIMESTAMP_S TIMESTAMP_MS TIMESTAMP_NS", PgType.TIMESTAMP,
            "TIME_NS", PgType.TIME)
        .forEach(
            (names, type) -> Stream.of(names.split(" ")).forEach(name -> types.put(name, type)));
    return Map.copyOf(types);
  }
}
