package dev.tarn.server.postgres.type;

import java.math.BigDecimal;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An interval in the three parts that both DuckDB and PostgreSQL keep. */
record Interval(int months, int days, long micros) {
  private static final Pattern PART =
      Pattern.compile("(-?\\d+) (year|month|day)|(-?)(\\d+):(\\d\\d):(\\d\\d(?:\\.\\d+)?)");

  /** Reads DuckDB's text. */
  static Interval parse(String text) {
    int months = 0;
    int days = 0;
    long micros = 0;
    Matcher part = PART.matcher(text);
    while (part.find()) {
      if (part.group(2) == null) {
        long minutes = Long.parseLong(part.group(4)) * 60 + Long.parseLong(part.group(5));
        micros = minutes * 60_000_000 + new BigDecimal(part.group(6)).movePointRight(6).longValue();
        micros = part.group(3).isEmpty() ? micros : -micros;
      } else if (part.group(2).equals("day")) {
        days = Integer.parseInt(part.group(1));
      } else {
        months += Integer.parseInt(part.group(1)) * (part.group(2).equals("year") ? 12 : 1);
      }
    }
    return new Interval(months, days, micros);
  }

  /** In PostgreSQL's own style, where a part after a negative one shows its sign. */
  String text() {
    StringJoiner text = new StringJoiner(" ");
    boolean afterNegative = false;
    int[] counts = {months / 12, months % 12, days};
    String[] units = {" year", " mon", " day"};
    for (int i = 0; i < counts.length; i++) {
      if (counts[i] != 0) {
        text.add(
            (afterNegative && counts[i] > 0 ? "+" : "")
                + counts[i]
                + units[i]
                + (counts[i] == 1 ? "" : "s"));
        afterNegative = counts[i] < 0;
      }
    }
    if (micros != 0 || text.length() == 0) {
      String sign = afterNegative ? "+" : "";
      text.add((micros < 0 ? "-" : sign) + TextValues.clock(Math.abs(micros)));
    }
    return text.toString();
  }
}
