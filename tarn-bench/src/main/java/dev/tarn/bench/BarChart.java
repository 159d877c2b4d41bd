package dev.tarn.bench;

import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;

/** Rates as horizontal bars, longest first. The first of the given rates is set off in colour. */
final class BarChart {
  private static final int ROW_HEIGHT = 30;
  private static final int LONGEST_BAR = 380;

  private BarChart() {}

  static String svg(String title, Map<String, Double> rates) {
    String first = rates.keySet().iterator().next();
    double highest = Collections.max(rates.values());
    StringBuilder bars = new StringBuilder();
    int top = 44;
    for (Map.Entry<String, Double> rate :
        rates.entrySet().stream()
            .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
            .toList()) {
      long width = Math.round(LONGEST_BAR * rate.getValue() / highest);
      String colour = rate.getKey().equals(first) ? "#0f766e" : "#9ca3af";
      long thousands = Math.round(rate.getValue() / 1000);
      bars.append(
          String.format(
              Locale.ROOT,
              """
        <g transform="translate(240 %d)">
          <text x="-10" y="15" text-anchor="end">%s</text>
          <rect width="%d" height="20" fill="%s"/>
          <text x="%d" y="15">%,d</text>
        </g>
      """,
              top,
              rate.getKey(),
              width,
              colour,
              width + 8,
              1000 * thousands));
      top += ROW_HEIGHT;
    }
    return String.format(
        Locale.ROOT,
        """
      <svg xmlns="http://www.w3.org/2000/svg" width="720" height="%d" font-family="sans-serif" font-size="14" fill="#1f2937">
        <rect width="100%%" height="100%%" fill="white"/>
        <text x="16" y="28" font-weight="bold">%s</text>
      %s</svg>
      """,
        top + 6,
        title,
        bars);
  }
}
