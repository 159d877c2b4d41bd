package dev.tarn.server.postgres.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import dev.tarn.server.postgres.protocol.Replies;
import dev.tarn.server.postgres.type.RowFormat;
import io.netty.buffer.ByteBuf;
import java.time.ZoneId;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Sends a result as the data of a {@code COPY}. */
public final class CopyOut {
  private final Replies replies;
  private final CopyOptions options;
  private final boolean csv;
  private final char delimiter;
  private final char quote;
  private final char escape;
  private final String nullText;

  public CopyOut(Replies replies, CopyOptions options) {
    this.replies = replies;
    this.options = options;
    this.csv = options.format() == CopyOptions.Format.CSV;
    this.delimiter = options.delimiter();
    this.quote = options.quote();
    this.escape = options.escape();
    this.nullText = options.nullText();
  }

  /** Returns the number of rows. */
  public long send(Rows rows, ZoneId zone) {
    List<ResultColumn> columns = rows.columns();
    boolean binary = options.format() == CopyOptions.Format.BINARY;
    boolean[] quoted = options.named("force_quote", columns);
    RowFormat format =
        new RowFormat(columns, RowFormat.typesOf(columns), new int[] {binary ? 1 : 0}, zone);
    options.announce('H', columns.size(), replies);
    if (!binary && options.hasHeader()) {
      line(i -> columns.get(i).name(), new boolean[columns.size()]);
    }

    long count = 0;
    while (rows.next()) {
      if (binary) {
        format.write(rows, beginBinary(count));
        replies.end();
      } else {
        line(i -> format.text(rows, i), quoted);
      }
      count++;
      replies.sendIfFull();
    }
    if (binary) {
      beginBinary(count).writeShort(-1);
      replies.end();
    }
    replies.signal('c');
    return count;
  }

  // Some drivers expect the header in one message with the first row.
  private ByteBuf beginBinary(long rowsSent) {
    ByteBuf message = replies.begin('d');
    return rowsSent == 0 ? message.writeBytes(CopyOptions.BINARY_SIGNATURE).writeLong(0) : message;
  }

  private void line(IntFunction<@Nullable String> cells, boolean[] quoted) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < quoted.length; i++) {
      String cell = cells.apply(i);
      if (i > 0) {
        line.append(delimiter);
      }
      if (cell == null) {
        line.append(nullText);
      } else if (!csv) {
        appendEscaped(cell, line);
      } else if (quoted[i] || needsQuotes(cell)) {
        appendQuoted(cell, line);
      } else {
        line.append(cell);
      }
    }
    replies.begin('d').writeCharSequence(line.append('\n'), UTF_8);
    replies.end();
  }

  private void appendEscaped(String cell, StringBuilder line) {
    for (int i = 0; i < cell.length(); i++) {
      char c = cell.charAt(i);
      int control = c < ' ' ? DelimitedRows.CONTROLS.indexOf(c) : -1;
      if (control >= 0 || c == '\\' || c == delimiter) {
        line.append('\\');
      }
      line.append(control >= 0 ? DelimitedRows.CONTROL_LETTERS.charAt(control) : c);
    }
  }

  private boolean needsQuotes(String cell) {
    return cell.equals(nullText)
        || cell.equals("\\.")
        || cell.chars().anyMatch(c -> c == delimiter || c == quote || c == '\n' || c == '\r');
  }

  private void appendQuoted(String cell, StringBuilder line) {
    line.append(quote);
    for (int i = 0; i < cell.length(); i++) {
      char c = cell.charAt(i);
      if (c == quote || c == escape) {
        line.append(escape);
      }
      line.append(c);
    }
    line.append(quote);
  }
}
