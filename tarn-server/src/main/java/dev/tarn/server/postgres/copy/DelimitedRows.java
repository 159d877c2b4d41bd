package dev.tarn.server.postgres.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.duckdb.ResultColumn;
import dev.tarn.server.postgres.protocol.SqlState;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads {@code COPY}'s text and CSV formats. Lines may end in LF, CR LF or CR. */
final class DelimitedRows implements CopyRows {
  static final String CONTROLS = "\b\f\n\r\t\013";
  static final String CONTROL_LETTERS = "bfnrtv";

  private static final byte[] END_MARKER = {'\\', '.'};
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
  private static final int MOST_CELLS = 1 << 16;

  private final InputStream in;
  private final int longestRow;
  private final boolean csv;
  private final int delimiter;
  private final int quote;
  private final int escape;
  private final byte[] nullText;
  private final boolean[] neverNull;
  private final boolean[] nullIfQuoted;
  private final byte[] buffer = new byte[64 << 10];
  private int position;
  private int limit;
  private byte[] cell = new byte[256];
  private int cellLength;
  private int rowLength;
  private boolean quoted;

  DelimitedRows(InputStream in, CopyOptions options, List<ResultColumn> columns, int longestRow)
      throws IOException {
    this.in = in;
    this.longestRow = longestRow;
    this.csv = options.format() == CopyOptions.Format.CSV;
    this.delimiter = options.delimiter();
    this.quote = options.quote();
    this.escape = options.escape();
    this.nullText = options.nullText().getBytes(UTF_8);
    this.neverNull = options.named("force_not_null", columns);
    this.nullIfQuoted = options.named("force_null", columns);
    if (peek() >= 0 && limit >= 3 && Arrays.equals(buffer, 0, 3, BYTE_ORDER_MARK, 0, 3)) {
      position = 3;
    }
  }

  @Override
  public @Nullable List<byte @Nullable []> next() throws IOException {
    if (peek() < 0) {
      return null;
    }
    List<byte @Nullable []> cells = new ArrayList<>();
    rowLength = 0;
    boolean more = true;
    while (more) {
      more = readCell();
      if (!more && cells.isEmpty() && !quoted && cellIs(END_MARKER)) {
        // PostgreSQL would drop what follows without a word.
        if (peek() >= 0) {
          throw SqlState.BAD_COPY_DATA.failure(
              "Data follows the end marker \\.: quote or remove it");
        }
        return null;
      }
      if (cells.size() == MOST_CELLS) {
        throw CopyRows.tooLong(longestRow);
      }
      cells.add(value(cells.size()));
    }
    return cells;
  }

  /** Says whether another cell follows in the row. */
  private boolean readCell() throws IOException {
    cellLength = 0;
    quoted = false;
    while (true) {
      int c = read();
      if (c == '\r' && peek() == '\n') {
        position++;
      }
      if (c < 0 || c == '\n' || c == '\r' || c == delimiter) {
        return c == delimiter;
      }
      if (csv && c == quote) {
        readQuoted();
        continue;
      }
      append(c);
      if (!csv && c == '\\' && peek() >= 0) {
        append(read());
      }
    }
  }

  private void readQuoted() throws IOException {
    quoted = true;
    while (true) {
      int c = read();
      if (c < 0) {
        throw SqlState.BAD_COPY_DATA.failure("A quote is never closed");
      }
      if (c == escape && (peek() == quote || peek() == escape)) {
        append(read());
      } else if (c == quote) {
        return;
      } else {
        append(c);
      }
    }
  }

  private byte @Nullable [] value(int column) {
    boolean known = column < neverNull.length;
    boolean mayBeNull = quoted ? known && nullIfQuoted[column] : !(known && neverNull[column]);
    if (mayBeNull && cellIs(nullText)) {
      return null;
    }
    return csv ? Arrays.copyOf(cell, cellLength) : unescaped();
  }

  private byte[] unescaped() {
    int length = 0;
    int next = 0;
    while (next < cellLength) {
      int c = cell[next++];
      if (c == '\\' && next < cellLength) {
        boolean hex = cell[next] == 'x' && digitAt(next + 1, 16) >= 0;
        int radix = hex ? 16 : 8;
        next += hex ? 1 : 0;
        if (digitAt(next, radix) >= 0) {
          c = 0;
          for (int end = next + (hex ? 2 : 3); next < end && digitAt(next, radix) >= 0; next++) {
            c = c * radix + digitAt(next, radix);
          }
        } else {
          c = cell[next++];
          int control = CONTROL_LETTERS.indexOf(c);
          c = control < 0 ? c : CONTROLS.charAt(control);
        }
      }
      cell[length++] = (byte) c;
    }
    return Arrays.copyOf(cell, length);
  }

  private int digitAt(int index, int radix) {
    return index < cellLength ? Character.digit(cell[index], radix) : -1;
  }

  private boolean cellIs(byte[] text) {
    return Arrays.equals(cell, 0, cellLength, text, 0, text.length);
  }

  private void append(int c) {
    if (++rowLength > longestRow) {
      throw CopyRows.tooLong(longestRow);
    }
    if (cellLength == cell.length) {
      cell = Arrays.copyOf(cell, 2 * cellLength);
    }
    cell[cellLength++] = (byte) c;
  }

  private int read() throws IOException {
    int c = peek();
    position += c < 0 ? 0 : 1;
    return c;
  }

  private int peek() throws IOException {
    if (position == limit) {
      position = 0;
      limit = in.readNBytes(buffer, 0, buffer.length);
    }
    return position < limit ? buffer[position] & 0xff : -1;
  }
}
