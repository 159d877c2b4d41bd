package dev.tarn.ingest.format;

import dev.tarn.core.table.Names;
import dev.tarn.ingest.convert.NumberText;
import dev.tarn.ingest.convert.TimeText;
import dev.tarn.ingest.option.ReadOptions;
import dev.tarn.ingest.record.Name;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a CSV file is laid out, as its first rows show.
 *
 * @param header null for a file that has none
 * @param padded whether a space follows each separator
 * @param paddedEnds whether a space ends each line
 * @param allQuoted whether the writer quotes every cell, so that {@code ""} is all it has for NULL
 */
record CsvLayout(
    char separator,
    CsvSample.@Nullable Row header,
    List<String> names,
    boolean padded,
    boolean paddedEnds,
    boolean allQuoted,
    boolean decimalCommas) {

  private static final String SEPARATORS = ",;\t|";
  private static final Pattern SEPARATOR_LINE = Pattern.compile("(?i)\"?sep=(.)\"?");

  /**
   * Empty if the input has no row yet.
   *
   * @param expected the {@linkplain Name#loose loose} names of the target's columns, if known
   */
  static Optional<CsvLayout> detect(ByteInput input, ReadOptions options, Set<String> expected)
      throws IOException {
    int firstEnd = Math.min(input.endOfLine(input.position), input.position + 16);
    Matcher declared =
        SEPARATOR_LINE.matcher(EncodingGuard.readable(input.buffer, input.position, firstEnd));
    String candidates = declared.matches() ? declared.group(1) : SEPARATORS;
    long firstLine = Math.max(options.headerLine(), declared.matches() ? 2 : 1);
    CsvSample sample =
        (options.separator() != 0 ? String.valueOf(options.separator()) : candidates)
            .chars()
            .mapToObj(separator -> CsvSample.of(input, (char) separator).from(firstLine))
            .max(
                Comparator.<CsvSample>comparingLong(s -> score(s, options))
                    .thenComparingInt(CsvSample::usualWidth))
            .orElseThrow();
    if (sample.rows().isEmpty()) {
      return Optional.empty();
    }
    CsvSample.Row header =
        options.headerLine() > 0
            ? sample.rows().get(0)
            : options.columns().isEmpty() ? findHeader(sample, expected) : null;
    List<CsvSample.Row> rows = sample.from(header == null ? 0 : header.line()).rows();
    List<String> first = rows.get(0).cells();
    return Optional.of(
        new CsvLayout(
            sample.separator(),
            header,
            options.columns().isEmpty() ? names(first) : options.columns(),
            first.size() > 1 && first.stream().skip(1).allMatch(cell -> cell.startsWith(" ")),
            rows.stream().allMatch(row -> row.cells().get(row.cells().size() - 1).endsWith(" ")),
            rows.stream().allMatch(CsvSample.Row::allQuoted),
            sample.separator() == ';'
                || rows.stream()
                    .flatMap(row -> row.cells().stream())
                    .anyMatch(cell -> cell.contains(",") && NumberText.markShownBy(cell) == ',')));
  }

  /** Whether a cell holds a number or a date, which a column's name seldom does. */
  static boolean isValue(String cell) {
    return NumberText.parse(cell, '.') != null
        || NumberText.parse(cell, ',') != null
        || TimeText.looksLikeDate(cell);
  }

  /** How many rows split alike, if one of them can be their header. */
  private static long score(CsvSample sample, ReadOptions options) {
    int width = sample.usualWidth();
    long alike = width > 1 ? sample.rowsOfWidth(width) : 0;
    int used = sample.usedWidth();
    boolean named =
        !options.columns().isEmpty()
            || sample.rows().stream()
                .filter(row -> row.cells().size() >= used)
                .limit(20)
                .anyMatch(CsvLayout::canBeHeader);
    return named ? alike * 1000 : Math.min(alike, 999);
  }

  private static CsvSample.Row findHeader(CsvSample sample, Set<String> expected)
      throws IOException {
    int width = sample.usedWidth();
    List<CsvSample.Row> wide =
        sample.rows().stream().filter(row -> row.cells().size() >= width).toList();
    long fullest = wide.stream().mapToLong(CsvSample.Row::filled).max().orElse(0);
    // Titles and notes fill few cells. Whatever follows a row of values is data.
    List<CsvSample.Row> candidates =
        wide.stream()
            .takeWhile(
                row ->
                    canBeHeader(row)
                        || row.filled() * 2 <= fullest
                        || row.filled() < Math.min(fullest, 3))
            .filter(CsvLayout::canBeHeader)
            .limit(20)
            .toList();
    Optional<CsvSample.Row> named =
        wide.stream()
            .limit(20)
            .filter(row -> matches(row, expected) > (candidates.contains(row) ? 0 : 1))
            .max(Comparator.comparingLong(row -> matches(row, expected)));
    if (named.isPresent()) {
      return named.get();
    }
    // A name is seldom missing, but for an index column at the start.
    return candidates.stream()
        .filter(row -> row.filled() + (row.cells().get(0).isBlank() ? 1 : 0) >= fullest)
        .findFirst()
        .filter(row -> row.equals(candidates.get(0)) || isSparse(candidates, row, fullest))
        .or(() -> candidates.stream().filter(row -> row.filled() * 2 > fullest).findFirst())
        .orElseThrow(
            () ->
                new IOException(
                    "line "
                        + wide.get(0).line()
                        + " holds values where the column names should be: name the"
                        + " columns with --columns a,b,c, or the header's line with --header-line"));
  }

  private static boolean isSparse(List<CsvSample.Row> rows, CsvSample.Row until, long fullest) {
    return rows.stream()
        .takeWhile(row -> !row.equals(until))
        .allMatch(row -> row.filled() <= Math.max(2, fullest / 2));
  }

  private static boolean canBeHeader(CsvSample.Row row) {
    List<String> values = row.cells().stream().filter(CsvLayout::isValue).toList();
    return values.isEmpty()
        || (values.size() > 1
            && values.stream().allMatch(cell -> cell.strip().matches("(19|20)\\d\\d")));
  }

  private static long matches(CsvSample.Row row, Set<String> expected) {
    return row.cells().stream().map(Name::loose).filter(expected::contains).count();
  }

  private static List<String> names(List<String> cells) throws IOException {
    List<String> names =
        cells.stream().map(cell -> cell.replaceAll("[\\h\\v]+", " ").strip()).toList();
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!name.isEmpty() && !seen.add(Names.fold(name))) {
        throw new IOException(
            "its header has "
                + name
                + " twice: rename one, or give --header-line with --columns a,b,c");
      }
    }
    return names;
  }
}
