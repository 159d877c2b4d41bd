package dev.tarn.ingest.format;

import dev.tarn.ingest.record.RecordException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The first rows of a file, as one separator splits them. */
record CsvSample(char separator, List<Row> rows) {
  private static final int MAX_ROWS = 200;

  /** A row that has content. Its cells keep their spaces. */
  record Row(long line, int start, List<String> cells, boolean allQuoted) {
    int filledWidth() {
      return IntStream.range(0, cells.size()).filter(i -> !cells.get(i).isBlank()).max().orElse(-1)
          + 1;
    }

    long filled() {
      return cells.stream().filter(cell -> !cell.isBlank()).count();
    }
  }

  static CsvSample of(ByteInput input, char separator) {
    CsvRow row = new CsvRow(separator);
    List<Row> rows = new ArrayList<>();
    long line = 1;
    for (int at = input.position; at < input.limit && rows.size() < MAX_ROWS; line++) {
      int end;
      try {
        end = row.split(input.buffer, at, input.limit, input.ended() && !input.growing());
        if (end == CsvRow.INCOMPLETE) {
          break;
        }
        if (row.filledWidth() > 0) {
          rows.add(
              new Row(
                  line,
                  at,
                  IntStream.range(0, row.count()).mapToObj(row::text).toList(),
                  IntStream.range(0, row.count()).allMatch(row::isQuoted)));
        }
        line += row.lineBreaks();
      } catch (RecordException broken) {
        end = input.endOfLine(at);
      }
      boolean pair =
          end + 1 < input.limit && input.buffer[end] == '\r' && input.buffer[end + 1] == '\n';
      at = end + (pair ? 2 : 1);
    }
    return new CsvSample(separator, rows);
  }

  /** The commonest number of cells in a row; the larger one on a tie. */
  int usualWidth() {
    return rows.stream()
        .map(row -> row.cells().size())
        .distinct()
        .max(Comparator.comparingLong(this::rowsOfWidth).thenComparingInt(width -> width))
        .orElse(0);
  }

  /** The usual width without empty columns at the end, which a header need not have. */
  int usedWidth() {
    int usual = usualWidth();
    return rows.stream()
        .filter(row -> row.cells().size() == usual)
        .mapToInt(Row::filledWidth)
        .max()
        .orElse(0);
  }

  long rowsOfWidth(int width) {
    return rows.stream().filter(row -> row.cells().size() == width).count();
  }

  CsvSample from(long line) {
    return new CsvSample(separator, rows.stream().filter(row -> row.line() >= line).toList());
  }
}
