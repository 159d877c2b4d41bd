package dev.tarn.cli.command;

import java.time.Duration;
import java.util.Locale;

/** Counts and times for people to read. */
public final class Figures {
  private Figures() {}

  /** As in "1 row" and "1,200 rows". */
  public static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  public static String time(Duration elapsed) {
    double millis = elapsed.toNanos() / 1e6;
    return millis < 1000
        ? String.format(Locale.ROOT, millis < 100 ? "%.1f ms" : "%.0f ms", millis)
        : String.format(Locale.ROOT, "%.2f s", millis / 1000);
  }
}
