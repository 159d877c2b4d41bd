package dev.tarn.server.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.core.type.Values;
import dev.tarn.server.postgres.protocol.Message;
import dev.tarn.server.postgres.protocol.SqlState;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the values that a client sends into SQL, reading each as PostgreSQL would. */
public final class Constants {
  private static final int MOST_DIGITS = 1000;
  private static final int LONGEST_SHOWN = 80;
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d{1,3})?");
  private static final Pattern WHOLE = Pattern.compile("-?\\d{1,38}");
  private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[-+]?inf(?:inity)?");
  private static final Pattern TEMPORAL =
      Pattern.compile(
          "(?<day>\\d{4,}-\\d\\d-\\d\\d)?(?<early> BC)?[ T]?(?<clock>\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?)?"
              + " ?(?<zone>Z|[-+]\\d\\d(?::?\\d\\d){0,2})?(?<late> BC)?");
  private static final Set<String> TRUE = Set.of("t", "true", "y", "yes", "on", "1");
  private static final Set<String> FALSE = Set.of("f", "false", "n", "no", "off", "0");

  private Constants() {}

  /** A value in either format. Text of no known type is a string, which adapts to its place. */
  public static String of(@Nullable WireType type, byte @Nullable [] value, boolean binary) {
    if (value == null) {
      return nullOf(type);
    }
    if (type == null || !binary) {
      return ofText(type == null ? WireType.TEXT : type, Message.text(value, 0, value.length));
    }
    return type.isArray()
        ? list(type, BinaryValues.readArray(type.scalar(), value))
        : single(type, BinaryValues.readScalar(type.scalar(), value));
  }

  public static String ofText(WireType type, String text) {
    return type.isArray() ? list(type, ArrayText.items(text)) : single(type, text);
  }

  /**
   * Without its point, a number that the client calls numeric would be an INTEGER, and overflow.
   */
  private static String single(WireType type, String text) {
    String sql = scalar(type.scalar(), text);
    boolean declaredDecimal = type.scalar() == PgType.NUMERIC && type.modifier() < 0;
    return declaredDecimal && WHOLE.matcher(sql).matches() ? sql + "." : sql;
  }

  /** A number's digits decide its type, so its NULL has none. */
  private static String nullOf(@Nullable WireType type) {
    return type != null && type.oid() == PgType.NUMERIC.oid() ? "NULL" : standIn(type);
  }

  /** What stands for a parameter while a statement is described, and has the type of its values. */
  public static String standIn(@Nullable WireType type) {
    return type == null ? "NULL" : "CAST(NULL AS " + type.duckName() + ")";
  }

  private static String list(WireType type, List<@Nullable String> items) {
    StringJoiner list = new StringJoiner(", ", "[", "]");
    items.forEach(item -> list.add(item == null ? "NULL" : scalar(type.scalar(), item)));
    boolean typedByDigits =
        type.scalar() == PgType.NUMERIC && items.stream().anyMatch(Objects::nonNull);
    return typedByDigits ? list.toString() : "CAST(" + list + " AS " + type.duckName() + ")";
  }

  private static String scalar(PgType type, String text) {
    if (text.indexOf(0) >= 0) {
      throw SqlState.BAD_ENCODING.failure(
          "Text cannot hold the character U+0000: send it as bytea");
    }
    return switch (type) {
      case TEXT, CHAR, NAME, BPCHAR, VARCHAR -> Values.quote(text);
      case BOOL -> cast(truth(text), type);
      case INT2, INT4, INT8, OID -> cast(whole(type, text), type);
      case FLOAT4, FLOAT8 -> cast(floating(type, text.strip()), type);
      case NUMERIC -> decimal(text.strip());
      case BYTEA -> cast(HexFormat.of().withPrefix("\\x").formatHex(bytes(text)), type);
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> cast(temporal(type, text.strip()), type);
      case TIMETZ, INTERVAL, UUID, JSON, JSONB -> cast(text, type);
    };
  }

  private static String cast(String text, PgType type) {
    return "CAST(" + Values.quote(text) + " AS " + type.duckName() + ")";
  }

  private static String truth(String text) {
    String word = Names.fold(text.strip());
    if (!TRUE.contains(word) && !FALSE.contains(word)) {
      throw invalid(PgType.BOOL, text);
    }
    return Boolean.toString(TRUE.contains(word));
  }

  private static String whole(PgType type, String text) {
    long value;
    try {
      value = Long.parseLong(text.strip());
    } catch (NumberFormatException e) {
      throw text.strip().matches("[-+]?\\d++") ? outOfRange(type, text) : invalid(type, text);
    }
    if ((type == PgType.INT2 && value != (short) value)
        || (type == PgType.INT4 && value != (int) value)) {
      throw outOfRange(type, text);
    }
    return Long.toString(value);
  }

  private static String floating(PgType type, String text) {
    if (NOT_FINITE.matcher(text).matches()) {
      return text;
    }
    requireNumber(type, text);
    if (Double.isInfinite(
        type == PgType.FLOAT4 ? Float.parseFloat(text) : Double.parseDouble(text))) {
      throw outOfRange(type, text);
    }
    return text;
  }

  private static String decimal(String text) {
    if (NOT_FINITE.matcher(text).matches()) {
      return cast(text, PgType.FLOAT8);
    }
    requireNumber(PgType.NUMERIC, text);
    return new BigDecimal(text).toPlainString();
  }

  private static void requireNumber(PgType type, String text) {
    if (text.length() > MOST_DIGITS || !NUMBER.matcher(text).matches()) {
      throw invalid(type, text);
    }
  }

  /**
   * Drivers send one text for all these types, and PostgreSQL drops the parts that do not apply.
   */
  private static String temporal(PgType type, String text) {
    Matcher parts = TEMPORAL.matcher(text);
    if (!parts.matches() || parts.group(type == PgType.TIME ? "clock" : "day") == null) {
      return text;
    }
    boolean early = parts.group("early") != null || parts.group("late") != null;
    String day = parts.group("day") + (early ? " (BC)" : "");
    String clock = Objects.requireNonNullElse(parts.group("clock"), "00:00:00");
    clock = clock.length() == "00:00".length() ? clock + ":00" : clock;
    return switch (type) {
      case DATE -> day;
      case TIME -> clock;
      case TIMESTAMP -> day + " " + clock;
      default -> day + " " + clock + Objects.requireNonNullElse(parts.group("zone"), "");
    };
  }

  private static byte[] bytes(String text) {
    try {
      if (text.startsWith("\\x")) {
        return HexFormat.of().parseHex(text, 2, text.length());
      }
      byte[] escaped = text.getBytes(UTF_8);
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      int next = 0;
      while (next < escaped.length) {
        byte b = escaped[next++];
        if (b != '\\') {
          bytes.write(b);
        } else if (escaped[next] == '\\') {
          bytes.write(escaped[next++]);
        } else {
          bytes.write(Integer.parseUnsignedInt(new String(escaped, next, 3, UTF_8), 8));
          next += 3;
        }
      }
      return bytes.toByteArray();
    } catch (IllegalArgumentException | IndexOutOfBoundsException malformed) {
      throw invalid(PgType.BYTEA, text);
    }
  }

  private static TarnException invalid(PgType type, String text) {
    return new TarnException(
        ErrorCode.INVALID_VALUE,
        "Cannot read %s as %s: correct the value",
        shown(text),
        type.sqlName());
  }

  private static TarnException outOfRange(PgType type, String text) {
    return new TarnException(
        ErrorCode.VALUE_OUT_OF_RANGE, "%s is out of range for %s", shown(text), type.sqlName());
  }

  private static String shown(String text) {
    return Values.quote(
        text.length() > LONGEST_SHOWN ? text.substring(0, LONGEST_SHOWN) + "..." : text);
  }
}
