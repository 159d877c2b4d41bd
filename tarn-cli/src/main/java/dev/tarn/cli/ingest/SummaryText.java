package dev.tarn.cli.ingest;

import static dev.tarn.cli.command.Figures.count;

import com.google.errorprone.annotations.FormatMethod;
import dev.tarn.core.store.ErrorLog.ErrorRecord;
import dev.tarn.ingest.Summary;
import dev.tarn.ingest.destination.TableTotals;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What the user is told when a run ends. */
final class SummaryText {
  private SummaryText() {}

  static List<String> lines(Summary summary) {
    List<String> lines = new ArrayList<>();
    for (TableTotals table : summary.tables()) {
      if (table.written() + table.deleted() + table.truncates() > 0) {
        lines.add(
            format(
                    "%s: %s written, %,d deleted",
                    table.table(), count(table.written(), "row"), table.deleted())
                + (table.truncates() > 0 ? ", emptied " + count(table.truncates(), "time") : ""));
      }
    }
    double seconds = Math.max(summary.elapsed().toMillis(), 1) / 1000.0;
    lines.add(
        format("Applied %s in %.1f s", count(summary.changes(), "change"), seconds)
            + (summary.changes() < 10_000
                ? "."
                : format(" (%,.0f a second).", (double) summary.changes() / seconds)));
    if (summary.resumed() > 0) {
      lines.add(
          format(
              "Skipped what earlier runs applied from %s; --from-start reads it again.",
              count(summary.resumed(), "source")));
    }
    summary
        .warnings()
        .forEach((warning, times) -> lines.add(format("Warning: %s: %,d.", warning, times)));
    if (summary.discarded() > 0) {
      lines.add(format("Discarded %s.", count(summary.discarded(), "record")));
    }
    if (summary.errors() > 0) {
      lines.add(
          format(
              "%s went to sys.errors; after a fix, --replay-errors applies them:",
              count(summary.errors(), "record")));
      for (ErrorRecord error : summary.firstErrors()) {
        lines.add(
            format(
                "  %s, line %d [%s]: %s",
                error.source(), error.line(), error.code(), error.message()));
      }
      if (summary.errors() > summary.firstErrors().size()) {
        lines.add(format("  and %,d more", summary.errors() - summary.firstErrors().size()));
      }
    }
    return lines.stream().map(SummaryText::printable).toList();
  }

  /** Keeps control characters in users' data from steering the terminal. */
  static String printable(String text) {
    return text.replaceAll("\\p{Cc}", "?");
  }

  @FormatMethod
  private static String format(String format, Object... arguments) {
    return String.format(Locale.ROOT, format, arguments);
  }
}
