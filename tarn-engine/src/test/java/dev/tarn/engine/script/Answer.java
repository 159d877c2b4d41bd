package dev.tarn.engine.script;

import static java.util.stream.Collectors.joining;

import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A whole result, as a script spells it: {@code |} between values, {@code ~} for inexact ones. */
record Answer(List<ResultColumn> columns, List<List<String>> rows) {
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");

  static Answer read(Rows result) {
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      rows.add(
          IntStream.range(0, result.columns().size())
              .mapToObj(i -> cell(result.value(i)))
              .toList());
    }
    return new Answer(result.columns(), rows);
  }

  /** The rows as another run may be expected to give them. */
  List<List<String>> withTolerance() {
    return rows.stream()
        .map(row -> IntStream.range(0, row.size()).mapToObj(i -> tolerant(i, row.get(i))).toList())
        .toList();
  }

  void assertRows(List<List<String>> expected, boolean ordered) {
    List<List<String>> unmatched = new ArrayList<>(rows);
    for (List<String> wanted : expected) {
      Optional<List<String>> match =
          unmatched.stream()
              .limit(ordered ? 1 : Long.MAX_VALUE)
              .filter(row -> sameRow(row, wanted))
              .findFirst();
      if (match.isEmpty()) {
        throw mismatch(expected);
      }
      unmatched.remove(match.get());
    }
    if (!unmatched.isEmpty()) {
      throw mismatch(expected);
    }
  }

  private AssertionError mismatch(List<List<String>> expected) {
    return new AssertionError("expected\n" + text(expected) + "\nbut got\n" + text(rows));
  }

  private String tolerant(int column, String cell) {
    boolean inexact = Set.of("DOUBLE", "FLOAT").contains(columns.get(column).type());
    return inexact && NUMBER.matcher(cell).matches() ? "~" + cell : cell;
  }

  private static String text(List<List<String>> rows) {
    return rows.stream().limit(50).map(row -> String.join("|", row)).collect(joining("\n"));
  }

  private static boolean sameRow(List<String> row, List<String> wanted) {
    return row.size() == wanted.size()
        && IntStream.range(0, row.size()).allMatch(i -> sameCell(row.get(i), wanted.get(i)));
  }

  private static boolean sameCell(String cell, String wanted) {
    boolean numeric = NUMBER.matcher(cell).matches();
    if (numeric && wanted.startsWith("~")) {
      double target = Double.parseDouble(wanted.substring(1));
      return Math.abs(Double.parseDouble(cell) - target) <= 1e-9 * Math.max(1, Math.abs(target));
    }
    if (numeric && NUMBER.matcher(wanted).matches()) {
      return new BigDecimal(cell).compareTo(new BigDecimal(wanted)) == 0;
    }
    return cell.equals(wanted);
  }

  private static String cell(Object value) {
    if (value instanceof OffsetDateTime instant) {
      return cell(instant.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime()) + "Z";
    }
    if (value instanceof LocalDateTime time) {
      return time.toLocalDate() + " " + cell(time.toLocalTime());
    }
    if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }
    if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    }
    if (value instanceof List<?> items) {
      return items.stream().map(Answer::cell).collect(joining(", ", "[", "]"));
    }
    String text = value == null ? "NULL" : value.toString();
    return text.isEmpty() ? "(empty)" : text.replace("\n", "\\n");
  }
}
