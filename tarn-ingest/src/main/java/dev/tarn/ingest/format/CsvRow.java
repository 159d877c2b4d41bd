package dev.tarn.ingest.format;

import dev.tarn.ingest.record.RecordException;
import java.util.Arrays;

/** Splits one row of CSV into cells where it lies, so that no cell is copied or decoded. */
final class CsvRow {
  static final int INCOMPLETE = -1;
  private static final int MAX_CELLS = 10_000;

  private final byte separator;
  private byte[] text = new byte[0];
  private int[] starts = new int[32];
  private int[] ends = new int[32];
  private boolean[] quoted = new boolean[32];
  private int count;
  private int lineBreaks;

  CsvRow(char separator) {
    this.separator = (byte) separator;
  }

  /**
   * Splits the row at {@code from}.
   *
   * @param last whether nothing follows the limit
   * @return where the row ends, before its line break, or {@link #INCOMPLETE}
   */
  int split(byte[] source, int from, int limit, boolean last) {
    text = source;
    count = 0;
    lineBreaks = 0;
    int at = from;
    while (true) {
      int start = at;
      at = skipBlanks(at, limit);
      if (at < limit && source[at] == '"') {
        int close = closingQuote(at + 1, limit);
        if (close == limit) {
          if (last) {
            throw RecordException.malformed("A quote in cell %d is never closed", count + 1);
          }
          return INCOMPLETE;
        }
        add(at + 1, close, true);
        at = skipBlanks(close + 1, limit);
        if (at < limit && !endsCell(source[at])) {
          throw RecordException.malformed(
              "Cell %d goes on after its closing quote: write a quote inside quotes twice", count);
        }
      } else {
        while (at < limit && !endsCell(source[at])) {
          at++;
        }
        add(start, at, false);
      }
      if (at == limit) {
        return last ? at : INCOMPLETE;
      }
      if (source[at] != separator) {
        return at;
      }
      at++;
    }
  }

  int count() {
    return count;
  }

  int lineBreaks() {
    return lineBreaks;
  }

  int start(int cell) {
    return starts[cell];
  }

  int end(int cell) {
    return ends[cell];
  }

  boolean isQuoted(int cell) {
    return quoted[cell];
  }

  boolean isBlank(int cell) {
    for (int at = starts[cell]; at < ends[cell]; at++) {
      if (text[at] != ' ' && text[at] != '\t' && text[at] != 0x1a) {
        return false;
      }
    }
    return true;
  }

  /** How many cells there are up to the last one with content. */
  int filledWidth() {
    int width = count;
    while (width > 0 && isBlank(width - 1)) {
      width--;
    }
    return width;
  }

  boolean hasDoubledQuote(int cell) {
    for (int at = starts[cell]; quoted[cell] && at < ends[cell]; at++) {
      if (text[at] == '"') {
        return true;
      }
    }
    return false;
  }

  String text(int cell) {
    String content = EncodingGuard.readable(text, starts[cell], ends[cell]);
    return quoted[cell] ? content.replace("\"\"", "\"") : content;
  }

  /** Drops the spaces around each cell that has no quotes. */
  void trim() {
    for (int cell = 0; cell < count; cell++) {
      starts[cell] = quoted[cell] ? starts[cell] : skipBlanks(starts[cell], ends[cell]);
      trimEnd(cell);
    }
  }

  void trimEnd(int cell) {
    while (!quoted[cell] && ends[cell] > starts[cell] && text[ends[cell] - 1] == ' ') {
      ends[cell]--;
    }
  }

  private int closingQuote(int from, int limit) {
    for (int at = from; at < limit; at++) {
      if (text[at] == '"') {
        if (at + 1 == limit || text[at + 1] != '"') {
          return at;
        }
        at++;
      } else if (text[at] == '\n' || (text[at] == '\r' && at + 1 < limit && text[at + 1] != '\n')) {
        lineBreaks++;
      }
    }
    return limit;
  }

  private int skipBlanks(int from, int limit) {
    int at = from;
    while (at < limit && text[at] == ' ' && separator != ' ') {
      at++;
    }
    return at;
  }

  private boolean endsCell(byte character) {
    return character == separator || character == '\n' || character == '\r';
  }

  private void add(int start, int end, boolean inQuotes) {
    if (count == MAX_CELLS) {
      throw RecordException.malformed("The row has more than the limit of %d cells", MAX_CELLS);
    }
    if (count == starts.length) {
      starts = Arrays.copyOf(starts, count * 2);
      ends = Arrays.copyOf(ends, count * 2);
      quoted = Arrays.copyOf(quoted, count * 2);
    }
    starts[count] = start;
    ends[count] = end;
    quoted[count++] = inQuotes;
  }
}
