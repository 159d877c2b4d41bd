package dev.tarn.engine.text;

import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** CSV with a header. NULL is an empty field, and empty text a pair of quotes. */
public final class CsvWriter {
  private final Cells cells;
  private final Writer out;

  public CsvWriter(Cells cells, Writer out) {
    this.cells = cells;
    this.out = out;
  }

  public void write(Rows rows) throws IOException {
    List<ResultColumn> columns = rows.columns();
    writeLine(columns.size(), column -> columns.get(column).name());
    while (rows.next()) {
      writeLine(columns.size(), rows::value);
    }
  }

  private void writeLine(int width, IntFunction<@Nullable Object> values) throws IOException {
    for (int column = 0; column < width; column++) {
      if (column > 0) {
        out.write(',');
      }
      Object value = values.apply(column);
      if (value != null) {
        String text = cells.text(value);
        out.write(needsQuotes(text) ? '"' + text.replace("\"", "\"\"") + '"' : text);
      }
    }
    out.write('\n');
  }

  private static boolean needsQuotes(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == ',' || c == '"' || c == '\n' || c == '\r') {
        return true;
      }
    }
    return text.isEmpty() || text.startsWith(" ") || text.endsWith(" ");
  }
}
