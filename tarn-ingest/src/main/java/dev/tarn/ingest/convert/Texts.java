package dev.tarn.ingest.convert;

import dev.tarn.core.table.Names;
import dev.tarn.core.type.DataType;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonParser;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Pattern;

/** The values that text can spell, apart from numbers and times. */
final class Texts {
  private static final Set<String> NULL_WORDS = Set.of("null", "\\n", "na", "n/a", "#n/a");
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-?)\\p{XDigit}{4}(?:\\1\\p{XDigit}{4}){2}\\1\\p{XDigit}{12}");

  private Texts() {}

  /** Whether a text node is blank, or is a word that exports write for a missing value. */
  static boolean meansNull(InputRecord record, int node) {
    int length = record.end(node) - record.start(node);
    if (length > 0
        && record.bytes()[record.start(node)] >= '0'
        && record.bytes()[record.start(node)] <= '9') {
      return false;
    }
    String text = record.text(node).strip();
    return text.isEmpty() || (text.length() < 5 && NULL_WORDS.contains(Names.fold(text)));
  }

  /** Whether a text node is MySQL's 0000-00-00, with or without a time. */
  static boolean isZeroDate(InputRecord record, int node) {
    return record.end(node) > record.start(node)
        && record.bytes()[record.start(node)] == '0'
        && record.text(node).startsWith("0000-00-00");
  }

  static boolean toBoolean(InputRecord record, int node) {
    if (record.kind(node) == NodeKind.BOOLEAN) {
      return record.isTrue(node);
    }
    String text = record.kind(node) == NodeKind.CHARACTER ? "" : JsonText.plain(record, node);
    return switch (Names.fold(text.strip())) {
      case "true", "t", "yes", "y", "1", "1.0" -> true;
      case "false", "f", "no", "n", "0", "0.0" -> false;
      default -> throw RecordException.invalid("it is not true, false, yes, no, 1 or 0");
    };
  }

  static byte[] toUuid(InputRecord record, int node) {
    if (record.kind(node) == NodeKind.BYTES && record.end(node) - record.start(node) == 16) {
      return toBytes(record, node);
    }
    String text = record.kind(node).isText() ? record.text(node).strip() : "";
    if (!UUID_TEXT.matcher(text).matches()) {
      throw RecordException.invalid("it is not a UUID");
    }
    return HexFormat.of().parseHex(text.replace("-", ""));
  }

  static byte[] toBytes(InputRecord record, int node) {
    if (record.kind(node) == NodeKind.BYTES) {
      return Arrays.copyOfRange(record.bytes(), record.start(node), record.end(node));
    }
    if (!record.kind(node).isText() || record.declaredType(node) != null) {
      throw RecordException.invalid("it is not bytes");
    }
    String text = record.text(node);
    // In JSON, 0x12 is also valid base64, and base64 is the rule there.
    boolean hex =
        text.startsWith("\\x") || (record.kind(node) == NodeKind.CELL && text.startsWith("0x"));
    try {
      return hex ? HexFormat.of().parseHex(text.substring(2)) : Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw RecordException.invalid("it is neither base64 nor hexadecimal digits after \\x");
    }
  }

  /** A node as the text of a JSON column. Text that holds a JSON document stands for it. */
  static String toJson(InputRecord record, int node, Convention convention) {
    if (!record.kind(node).isText() || convention == Convention.DOCUMENT) {
      return JsonText.of(record, node);
    }
    String text = record.text(node);
    boolean mustBeJson =
        record.kind(node) == NodeKind.CELL || DataType.JSON.equals(record.declaredType(node));
    String stripped = text.stripLeading();
    if (mustBeJson
        || convention.isDebezium()
        || stripped.startsWith("{")
        || stripped.startsWith("[")) {
      try {
        JsonParser parser = new JsonParser(record);
        int parsed = parser.parseText(node);
        return parser.wasStandard() ? text : JsonText.of(record, parsed);
      } catch (RecordException e) {
        if (mustBeJson) {
          throw RecordException.invalid("it is not JSON: %s", e.getMessage());
        }
      }
    }
    return JsonText.of(record, node);
  }
}
