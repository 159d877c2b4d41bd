package dev.tarn.ingest.record;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Indexes JSON text as the nodes of a record. Values stay where they are, as UTF-8, until a column
 * wants them; a general parser would decode them all, and could not go on after a broken record.
 *
 * <p>It also takes what common writers emit beyond the standard: NaN, Infinity, a trailing comma,
 * and a raw tab in a string.
 */
public final class JsonParser {
  /** Returned when the text ends before the value does. */
  public static final int INCOMPLETE = -1;

  private static final int MAX_NUMBER_LENGTH = 1000;

  private final InputRecord record;
  private byte[] text = new byte[0];
  private int limit;
  private int shift;
  private int lineBreaks;
  private boolean sawEscape;
  private boolean sawEscapedName;
  private int[] escapedValues = new int[4];
  private int escapedCount;
  private boolean standard;
  private boolean ascii;

  public JsonParser(InputRecord record) {
    this.record = record;
  }

  /**
   * Makes the value at {@code from} the whole record.
   *
   * @return where the value ends, or {@link #INCOMPLETE}
   */
  public int parseRecord(byte[] source, int from, int to) {
    record.clear();
    begin(source, to, -from);
    int end = value(from, 0, 0, 0);
    if (end != INCOMPLETE) {
      record.setRaw(source, from, end);
      resolveEscapes(0);
    }
    return end;
  }

  /**
   * Does what {@link #parseRecord} does, if the value is whole and differs from a template only in
   * its holes. Otherwise it returns {@link #INCOMPLETE}.
   */
  int parseLike(Template template, byte[] source, int from, int to) {
    record.startFrom(template);
    begin(source, to, record.rawStart() - from);
    ascii = template.ascii;

    int[] holes = template.holes;
    int at = from;
    for (int hole = 0; at != INCOMPLETE; hole++) {
      at = template.skipFixed(hole, source, at, to);
      if (at < 0) {
        return INCOMPLETE;
      }
      if (hole == holes.length) {
        record.setRawAfterModel(source, from, at);
        resolveEscapes(0);
        record.holesFilled();
        lineBreaks = template.lineBreaks;
        return at;
      }
      int end = Words.endOfPlainScalar(source, at, to);
      if (end < 0) {
        at = fillHole(holes[hole], at);
      } else {
        int quote = source[at] == '"' ? 1 : 0;
        record.setKind(holes[hole], quote == 1 ? NodeKind.STRING : NodeKind.NUMBER);
        record.setRange(holes[hole], at + quote + shift, end - quote + shift);
        at = end;
      }
    }
    return INCOMPLETE;
  }

  /** Whether the last value is known to be all ASCII. */
  boolean wasAscii() {
    return ascii;
  }

  /** Parses the JSON that a text node holds, and returns it as a new node without a parent. */
  public int parseText(int node) {
    int parsed = record.nodeCount();
    // The blank ends a number, which could otherwise go on.
    int length = record.end(node) - record.start(node);
    byte[] source = Arrays.copyOfRange(record.bytes(), record.start(node), record.end(node) + 1);
    source[length] = ' ';
    begin(source, source.length, record.start(node));
    int end = value(skipSpace(0), 0, 0, 0);
    if (end == INCOMPLETE || skipSpace(end) < limit) {
      throw RecordException.malformed("the text is not one whole JSON value");
    }
    resolveEscapes(parsed);
    return parsed;
  }

  /** How many line breaks the last value spans. */
  int lineBreaks() {
    return lineBreaks;
  }

  /** Whether any JSON parser would take the last value as it is spelled. */
  public boolean wasStandard() {
    return standard;
  }

  private void begin(byte[] source, int to, int offset) {
    text = source;
    limit = to;
    shift = offset;
    lineBreaks = 0;
    sawEscapedName = false;
    escapedCount = 0;
    standard = true;
    ascii = false;
  }

  private int value(int at, int nameStart, int nameEnd, int depth) {
    if (at >= limit) {
      return INCOMPLETE;
    }
    byte first = text[at];
    return first == '{' || first == '['
        ? container(at, nameStart, nameEnd, depth)
        : scalar(record.add(NodeKind.NULL, nameStart, nameEnd, 0, 0), at);
  }

  private int fillHole(int node, int at) {
    if (text[at] == '{' || text[at] == '[' || isSpace(text[at]) || text[at] == ']') {
      return INCOMPLETE;
    }
    record.setNumber(node, NodeKind.NULL, 0);
    int end = scalar(node, at);
    ascii &= end == INCOMPLETE || Words.isAscii(text, at, end);
    return end;
  }

  /** Gives a null node the value at a place. */
  private int scalar(int node, int at) {
    byte first = text[at];
    if (first == '"') {
      int end = endOfString(at + 1);
      if (end == INCOMPLETE) {
        return INCOMPLETE;
      }
      record.setKind(node, NodeKind.STRING);
      record.setRange(node, at + 1 + shift, end + shift);
      if (sawEscape) {
        noteEscaped(node);
      }
      return end + 1;
    }
    if (isDigit(first) || (first == '-' && (at + 1 == limit || text[at + 1] != 'I'))) {
      int end = endOfNumber(at);
      record.setKind(node, NodeKind.NUMBER);
      record.setRange(node, at + shift, end + shift);
      return end;
    }
    return first == 'n' ? word(at, "null") : constant(at, node);
  }

  private int container(int from, int nameStart, int nameEnd, int depth) {
    if (depth == InputRecord.MAX_DEPTH) {
      throw RecordException.malformed("it nests deeper than the limit of %d levels", depth);
    }
    boolean object = text[from] == '{';
    int closer = object ? '}' : ']';
    int node = record.add(object ? NodeKind.OBJECT : NodeKind.ARRAY, nameStart, nameEnd, 0, 0);
    int at = skipSpace(from + 1);
    while (at < limit && text[at] != closer) {
      int keyStart = 0;
      int keyEnd = 0;
      if (object) {
        if (text[at] != '"') {
          throw unexpected(at, "a field name in double quotes");
        }
        int end = endOfString(at + 1);
        if (end == INCOMPLETE) {
          return INCOMPLETE;
        }
        sawEscapedName |= sawEscape;
        keyStart = at + 1 + shift;
        keyEnd = end + shift;
        at = skipSpace(end + 1);
        if (at < limit && text[at] != ':') {
          throw unexpected(at, "a colon");
        }
        at = skipSpace(at + 1);
      }
      at = value(at, keyStart, keyEnd, depth + 1);
      if (at == INCOMPLETE) {
        return INCOMPLETE;
      }
      at = skipSpace(at);
      if (at < limit && text[at] == ',') {
        at = skipSpace(at + 1);
        if (at < limit && text[at] == closer) {
          standard = false;
        }
      } else if (at < limit && text[at] != closer) {
        throw unexpected(at, "a comma or " + (char) closer);
      }
    }
    record.close(node);
    return at < limit ? at + 1 : INCOMPLETE;
  }

  private int endOfString(int from) {
    sawEscape = false;
    int at = Words.endOfPlainText(text, from, limit);
    while (at < limit && text[at] != '"') {
      if (text[at] == '\\') {
        sawEscape = true;
        at++;
      } else if (text[at] == '\n' || text[at] == '\r') {
        throw RecordException.malformed("the line ends inside a string");
      } else {
        standard = false;
      }
      at = Words.endOfPlainText(text, at + 1, limit);
    }
    return at < limit ? at : INCOMPLETE;
  }

  private int endOfNumber(int from) {
    int first = text[from] == '-' ? from + 1 : from;
    int at = endOfDigits(first);
    if (at > first + 1 && text[first] == '0') {
      throw RecordException.malformed("a number starts with a zero: put it in quotes");
    }
    if (at < limit && text[at] == '.') {
      at = endOfDigits(at + 1);
    }
    if (at < limit && (text[at] | 0x20) == 'e') {
      boolean signed = at + 1 < limit && (text[at + 1] == '-' || text[at + 1] == '+');
      at = endOfDigits(at + (signed ? 2 : 1));
    }
    if (at - from > MAX_NUMBER_LENGTH) {
      throw RecordException.malformed("a number is longer than %d digits", MAX_NUMBER_LENGTH);
    }
    return at < limit ? at : INCOMPLETE;
  }

  private int endOfDigits(int from) {
    int at = from;
    while (at < limit && isDigit(text[at])) {
      at++;
    }
    if (at == from && at < limit) {
      throw unexpected(at, "a digit");
    }
    return at;
  }

  private int constant(int at, int node) {
    byte first = text[at];
    if (first == 't' || first == 'f') {
      record.setNumber(node, NodeKind.BOOLEAN, first == 't' ? 1 : 0);
      return word(at, first == 't' ? "true" : "false");
    }
    String word = first == 'N' ? "NaN" : first == '-' ? "-Infinity" : "Infinity";
    standard = false;
    record.setNumber(node, NodeKind.DOUBLE, Double.doubleToLongBits(Double.parseDouble(word)));
    return word(at, word);
  }

  private int word(int at, String word) {
    for (int i = 0; i < word.length(); i++) {
      if (at + i == limit) {
        return INCOMPLETE;
      }
      if (text[at + i] != word.charAt(i)) {
        throw unexpected(at, "a value");
      }
    }
    return at + word.length();
  }

  private int skipSpace(int from) {
    int at = from;
    while (at < limit && text[at] <= ' ' && isSpace(text[at])) {
      if (text[at] == '\n' || (text[at] == '\r' && at + 1 < limit && text[at + 1] != '\n')) {
        lineBreaks++;
      }
      at++;
    }
    return at;
  }

  /** Runs once the record holds the text, since what it unescapes is stored after that. */
  private void resolveEscapes(int firstNode) {
    for (int i = 0; i < escapedCount; i++) {
      unescapeValue(escapedValues[i]);
    }
    for (int node = firstNode; sawEscapedName && node < record.nodeCount(); node++) {
      if (record.name(node).contains("\\")) {
        record.setName(node, Name.of(JsonText.unescape(record.name(node))));
      }
    }
  }

  /** PostgreSQL's events all have escaped quotes, so those are undone without decoding. */
  private void unescapeValue(int node) {
    int length = record.end(node) - record.start(node);
    int start = record.append(record.bytes(), record.start(node), record.end(node));
    byte[] bytes = record.bytes();
    int end = start;
    for (int at = start; at < start + length; at++) {
      if (bytes[at] == '\\' && bytes[++at] != '"' && bytes[at] != '\\') {
        record.setText(node, NodeKind.STRING, JsonText.unescape(record.text(node)));
        return;
      }
      bytes[end++] = bytes[at];
    }
    record.setRange(node, start, end);
  }

  private void noteEscaped(int node) {
    if (escapedCount == escapedValues.length) {
      escapedValues = Arrays.copyOf(escapedValues, escapedCount * 2);
    }
    escapedValues[escapedCount++] = node;
  }

  private RecordException unexpected(int at, String expected) {
    String found = new String(text, at, Math.min(20, limit - at), StandardCharsets.UTF_8);
    return RecordException.malformed(
        "expected %s at '%s'", expected, found.lines().findFirst().orElse(""));
  }

  private static boolean isSpace(byte character) {
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
  }

  private static boolean isDigit(byte character) {
    return character >= '0' && character <= '9';
  }
}
