package dev.tarn.cli.output;

import static java.util.stream.Collectors.joining;

import dev.tarn.cli.command.Figures;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.text.Cells;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jline.utils.AttributedString;

/**
 * Aligned columns for people to read. Rows are measured a page at a time, and a page that needs
 * wider columns starts with the header again. No value is ever cut short.
 */
final class GridWriter {
  private static final int PAGE_ROWS = 1000;
  private static final Pattern NUMERIC =
      Pattern.compile("U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL[(\\d,)]*|BIGNUM");
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n]]");

  private final Rows rows;
  private final Cells cells;
  private final Writer out;
  private final int[] widths;
  private final boolean[] alignsRight;

  GridWriter(Rows rows, Cells cells, Writer out) {
    this.rows = rows;
    this.cells = cells;
    this.out = out;
    this.widths = new int[rows.columns().size()];
    this.alignsRight = new boolean[widths.length];
    for (int column = 0; column < widths.length; column++) {
      alignsRight[column] = NUMERIC.matcher(rows.columns().get(column).type()).matches();
    }
  }

  void write() throws IOException {
    List<List<String>> header = rows.columns().stream().map(c -> lines(c.name())).toList();
    widen(header);
    long count = 0;
    List<List<List<String>>> page;
    do {
      page = readPage();
      boolean widened = false;
      for (List<List<String>> row : page) {
        widened |= widen(row);
      }
      if (count == 0 || widened) {
        writeRow(header);
        out.write(IntStream.of(widths).mapToObj("─"::repeat).collect(joining("─┼─", "─", "─\n")));
      }
      for (List<List<String>> row : page) {
        writeRow(row);
      }
      count += page.size();
    } while (page.size() == PAGE_ROWS);
    out.write("(" + Figures.count(count, "row") + ")\n");
  }

  /** Rows of cells of lines. */
  private List<List<List<String>>> readPage() {
    List<List<List<String>>> page = new ArrayList<>();
    while (page.size() < PAGE_ROWS && rows.next()) {
      List<List<String>> row = new ArrayList<>(widths.length);
      for (int column = 0; column < widths.length; column++) {
        Object value = rows.value(column);
        row.add(lines(value == null ? "NULL" : cells.text(value)));
      }
      page.add(row);
    }
    return page;
  }

  private boolean widen(List<List<String>> row) {
    boolean widened = false;
    for (int column = 0; column < widths.length; column++) {
      for (String line : row.get(column)) {
        int width = width(line);
        widened |= width > widths[column];
        widths[column] = Math.max(widths[column], width);
      }
    }
    return widened;
  }

  private void writeRow(List<List<String>> row) throws IOException {
    int height = 1;
    for (List<String> cell : row) {
      height = Math.max(height, cell.size());
    }
    for (int line = 0; line < height; line++) {
      StringBuilder text = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        String part = line < row.get(column).size() ? row.get(column).get(line) : "";
        String padding = " ".repeat(widths[column] - width(part));
        text.append(column == 0 ? " " : " │ ");
        text.append(alignsRight[column] ? padding : part)
            .append(alignsRight[column] ? part : padding);
      }
      out.write(text.toString().stripTrailing());
      out.write('\n');
    }
  }

  /** Stored text must not steer the terminal, so control characters are spelled out. */
  private static List<String> lines(String text) {
    if (isPrintableAscii(text)) {
      return List.of(text);
    }
    String shown =
        CONTROL
            .matcher(text)
            .replaceAll(c -> "\\\\x" + HexFormat.of().toHexDigits((byte) c.group().charAt(0)));
    return List.of(shown.split("\n", -1));
  }

  private static int width(String line) {
    return isPrintableAscii(line) ? line.length() : new AttributedString(line).columnLength();
  }

  private static boolean isPrintableAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
        return false;
      }
    }
    return true;
  }
}
