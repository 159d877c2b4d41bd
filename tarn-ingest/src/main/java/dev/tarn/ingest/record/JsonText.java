package dev.tarn.ingest.record;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Nodes as text: for JSON columns, error records and messages. */
public final class JsonText {
  private static final int MAX_SHOWN = 80;

  private JsonText() {}

  /** A node as compact JSON. Dates and times become ISO text, and bytes base64. */
  public static String of(InputRecord record, int node) {
    StringBuilder json = new StringBuilder();
    write(record, node, json);
    return json.toString();
  }

  /** A node as a message quotes it. */
  public static String shown(InputRecord record, int node) {
    String json = of(record, node);
    return json.length() <= MAX_SHOWN ? json : json.substring(0, MAX_SHOWN) + "...";
  }

  /** A node's value without JSON's quotes. */
  public static String plain(InputRecord record, int node) {
    long number = record.number(node);
    return switch (record.kind(node)) {
      case NULL, UNAVAILABLE -> "null";
      case OBJECT, ARRAY -> of(record, node);
      case STRING, CELL, CHARACTER, NUMBER -> record.text(node);
      case BYTES ->
          Base64.getEncoder()
              .encodeToString(
                  Arrays.copyOfRange(record.bytes(), record.start(node), record.end(node)));
      case BOOLEAN -> Boolean.toString(number != 0);
      case LONG -> Long.toString(number);
      case DOUBLE -> Double.toString(Double.longBitsToDouble(number));
      case FLOAT -> Float.toString(Float.intBitsToFloat((int) number));
      case DATE -> LocalDate.ofEpochDay(number).toString();
      case TIME -> (number < 0 ? "-" : "") + unquoted(DataType.TIME, Math.abs(number));
      case TIMESTAMP -> unquoted(DataType.TIMESTAMP, number).replace(' ', 'T');
      case INSTANT -> unquoted(DataType.TIMESTAMP, number).replace(' ', 'T') + "Z";
    };
  }

  /** The plain value of a node that may be missing or null. */
  public static @Nullable String plainOrNull(InputRecord record, int node) {
    return record.isMissingOrNull(node) ? null : plain(record, node);
  }

  static String unescape(String escaped) {
    StringBuilder text = new StringBuilder(escaped.length());
    for (int at = 0; at < escaped.length(); at++) {
      char character = escaped.charAt(at);
      if (character != '\\') {
        text.append(character);
      } else if (escaped.charAt(++at) == 'u') {
        text.append(codeUnit(escaped, at + 1));
        at += 4;
      } else {
        int known = "\"\\/bfnrt".indexOf(escaped.charAt(at));
        if (known < 0) {
          throw RecordException.malformed("\\%c is not an escape", escaped.charAt(at));
        }
        text.append("\"\\/\b\f\n\r\t".charAt(known));
      }
    }
    if (text.codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE)) {
      throw RecordException.malformed("a string holds half of a surrogate pair");
    }
    return text.toString();
  }

  private static char codeUnit(String escaped, int at) {
    try {
      return (char) HexFormat.fromHexDigits(escaped, at, at + 4);
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw RecordException.malformed("a Unicode escape lacks its four hexadecimal digits");
    }
  }

  private static void write(InputRecord record, int node, StringBuilder json) {
    NodeKind kind = record.kind(node);
    if (!kind.isContainer()) {
      String value = plain(record, node);
      boolean bare =
          switch (kind) {
            case NULL, UNAVAILABLE, BOOLEAN, NUMBER, LONG -> true;
            case DOUBLE, FLOAT -> Character.isDigit(value.charAt(value.length() - 1));
            default -> false;
          };
      if (bare) {
        json.append(value);
      } else {
        quote(value, json);
      }
      return;
    }
    json.append(kind == NodeKind.OBJECT ? '{' : '[');
    int first = record.firstChild(node);
    for (int child = first; child != InputRecord.NONE; child = record.nextChild(node, child)) {
      if (child != first) {
        json.append(',');
      }
      if (kind == NodeKind.OBJECT) {
        quote(record.name(child), json);
        json.append(':');
      }
      write(record, child, json);
    }
    json.append(kind == NodeKind.OBJECT ? '}' : ']');
  }

  private static void quote(String text, StringBuilder json) {
    JsonStringEncoder.getInstance().quoteAsString(text, json.append('"'));
    json.append('"');
  }

  private static String unquoted(DataType type, long micros) {
    return Values.literal(type, micros).replace("'", "");
  }
}
