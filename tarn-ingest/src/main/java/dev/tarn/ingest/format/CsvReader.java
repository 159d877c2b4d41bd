package dev.tarn.ingest.format;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Names;
import dev.tarn.ingest.option.FileFormat;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads the rows below a CSV file's header as records of cells. */
final class CsvReader extends TextReader {
  private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?(totals?|sum):?");

  private final CsvLayout layout;
  private final Notices notices;
  private final CsvRow row;
  private final byte[] names;
  private final int[] nameEnds;
  private final int namedWidth;
  private final byte[] header;
  private final String headerText;

  CsvReader(ByteInput input, CsvLayout layout, Notices notices) throws IOException {
    super(input, notices);
    this.layout = layout;
    this.notices = notices;
    this.row = new CsvRow(layout.separator());
    this.nameEnds = new int[layout.names().size() + 1];
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    int width = 0;
    for (int cell = 0; cell < layout.names().size(); cell++) {
      String name = layout.names().get(cell);
      joined.writeBytes(
          (name.isEmpty() ? "column_" + (cell + 1) : name).getBytes(StandardCharsets.UTF_8));
      nameEnds[cell + 1] = joined.size();
      width = name.isEmpty() ? width : cell + 1;
    }
    this.names = joined.toByteArray();
    this.namedWidth = width;
    this.header = skipHeader();
    this.headerText =
        layout.names().stream()
            .map(name -> name.matches("[\\p{L}\\w .]*") ? name : Names.quote(name))
            .collect(joining(layout.separator() + (layout.padded() ? " " : ""), "", "\n"));
  }

  private byte[] skipHeader() throws IOException {
    CsvSample.Row names = layout.header();
    if (names == null) {
      return new byte[0];
    }
    if (names.line() > 1) {
      notices.say(
          "Reading the column names from line " + names.line() + "; --header-line names another.");
    }
    int end = row.split(input.buffer, names.start(), input.limit, true);
    byte[] text = Arrays.copyOfRange(input.buffer, names.start(), end);
    encoding.recode(text, 0, text.length, names.line());
    input.position = end;
    input.line = names.line() + row.lineBreaks();
    return text;
  }

  @Override
  public boolean next(InputRecord record) throws IOException {
    while (true) {
      boolean more = input.position < input.limit || input.fill();
      if (more && input.skipLineBreak()) {
        continue;
      }
      markRecord();
      record.clear();
      int end = more ? split(record) : CsvRow.INCOMPLETE;
      if (end == CsvRow.INCOMPLETE) {
        return false;
      }
      int start = input.position;
      input.position = end;
      input.line += row.lineBreaks();
      if (row.filledWidth() > 0 && !isCodeFence() && !repeatsHeader(start, end)) {
        record.setRaw(input.buffer, start, end);
        byte[] recoded = encoding.recode(input.buffer, start, end, line());
        if (recoded != null) {
          row.split(recoded, 0, recoded.length, true);
          record.setRaw(recoded, 0, recoded.length);
        }
        checkShape();
        fill(record, recoded == null ? start : 0);
        return true;
      }
    }
  }

  private int split(InputRecord record) throws IOException {
    try {
      int end = row.split(input.buffer, input.position, input.limit, false);
      while (end == CsvRow.INCOMPLETE && input.fill()) {
        end = row.split(input.buffer, input.position, input.limit, false);
      }
      return end == CsvRow.INCOMPLETE && !input.growing()
          ? row.split(input.buffer, input.position, input.limit, true)
          : end;
    } catch (RecordException broken) {
      // Only this line is given up: the lines that a stray quote swallowed may be good rows.
      int end = input.bufferLine();
      record.setRaw(input.buffer, input.position, end);
      input.position = end;
      throw broken;
    }
  }

  /** Files that were joined keep their headers, and perhaps their byte order marks. */
  private boolean repeatsHeader(int start, int end) {
    int from =
        end - start == header.length + 3 && input.buffer[start] == (byte) 0xef ? start + 3 : start;
    boolean repeated =
        namedWidth > 1 && Arrays.equals(input.buffer, from, end, header, 0, header.length);
    if (repeated) {
      notices.count("Repeats of the header that were skipped");
    }
    return repeated;
  }

  private boolean isCodeFence() {
    return row.count() == 1 && namedWidth > 1 && row.text(0).strip().equals("```");
  }

  private void checkShape() {
    if (row.count() < namedWidth || row.filledWidth() > layout.names().size()) {
      throw RecordException.malformed(
          "The row has %d cells, but the header has %d: check its separators and quotes",
          row.count(), layout.names().size());
    }
    if (endsInput()
        && IntStream.range(0, namedWidth).anyMatch(row::isBlank)
        && TOTAL.matcher(row.text(0).strip()).matches()) {
      throw RecordException.malformed("The last row is a total of the rows above, not a record");
    }
  }

  private boolean endsInput() {
    return input.ended() && input.limit - input.position <= 4;
  }

  private void fill(InputRecord record, int start) {
    if (layout.padded()) {
      row.trim();
    } else if (layout.paddedEnds()) {
      row.trimEnd(row.count() - 1);
    }
    int nameBase = record.append(names, 0, names.length);
    int object = record.add(NodeKind.OBJECT);
    for (int cell = 0; cell < Math.min(row.count(), layout.names().size()); cell++) {
      boolean empty = row.start(cell) == row.end(cell);
      if (!layout.names().get(cell).isEmpty() || !row.isBlank(cell)) {
        int node =
            record.add(
                empty && (!row.isQuoted(cell) || layout.allQuoted())
                    ? NodeKind.NULL
                    : NodeKind.CELL,
                nameBase + nameEnds[cell],
                nameBase + nameEnds[cell + 1],
                row.start(cell) - start,
                row.end(cell) - start);
        if (row.hasDoubledQuote(cell)) {
          record.setText(node, NodeKind.CELL, row.text(cell));
        }
      }
    }
    record.close(object);
  }

  @Override
  public FileFormat format() {
    return FileFormat.CSV;
  }

  @Override
  public String header() {
    return headerText;
  }

  @Override
  public boolean mayUseDecimalCommas() {
    return layout.decimalCommas();
  }
}
