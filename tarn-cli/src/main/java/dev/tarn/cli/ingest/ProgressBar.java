package dev.tarn.cli.ingest;

import dev.tarn.cli.command.CommandContext;
import dev.tarn.ingest.Ingestion;
import dev.tarn.ingest.destination.Meter;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Timer;
import java.util.TimerTask;

/** A line at the foot of a terminal that shows how far a run is. Elsewhere it shows nothing. */
final class ProgressBar implements AutoCloseable {
  private static final String CLEAR_LINE = "\r\033[K";
  private static final int WIDTH = 24;
  private static final long REDRAW_MILLIS = 200;

  private final PrintWriter err;
  private final boolean terminal;
  private final Timer timer = new Timer("tarn-progress", true);
  private final long startedAt = System.nanoTime();
  private boolean shown;
  private boolean closed;

  ProgressBar(CommandContext context) {
    this.err = context.err();
    this.terminal =
        !context.variable("TERM").orElse("dumb").equals("dumb") && errorsGoToTerminal(context);
  }

  /** The JDK knows a terminal only by input and output, and input is often a pipe here. */
  private static boolean errorsGoToTerminal(CommandContext context) {
    try {
      return Path.of("/proc/self/fd/2").toRealPath().toString().matches("/dev/(pts/|tty).*");
    } catch (IOException notLinuxOrNotAFile) {
      return !Files.exists(Path.of("/proc/self")) && context.isOnTerminal();
    }
  }

  static String line(Meter.Progress progress, Duration elapsed) {
    String count =
        String.format(
            Locale.ROOT,
            "%,d records, %d:%02d",
            progress.records(),
            elapsed.toMinutes(),
            elapsed.toSecondsPart());
    String stage = progress.surveying() ? "Finding types" : "Loading";
    if (Double.isNaN(progress.fraction())) {
      return stage + " " + count;
    }
    int filled = (int) (Math.min(progress.fraction(), 1) * WIDTH);
    return String.format(
        Locale.ROOT,
        "%s %s%s %3d%% %s",
        stage,
        "█".repeat(filled),
        "░".repeat(WIDTH - filled),
        (int) (progress.fraction() * 100),
        count);
  }

  void follow(Ingestion ingestion) {
    if (terminal) {
      timer.schedule(
          new TimerTask() {
            @Override
            public void run() {
              draw(ingestion.progress());
            }
          },
          REDRAW_MILLIS,
          REDRAW_MILLIS);
    }
  }

  /** Prints a line above the bar. */
  synchronized void println(String notice) {
    clear();
    err.println(SummaryText.printable(notice));
  }

  @Override
  public synchronized void close() {
    timer.cancel();
    closed = true;
    clear();
  }

  private synchronized void draw(Meter.Progress progress) {
    if (!closed) {
      err.print(CLEAR_LINE + line(progress, Duration.ofNanos(System.nanoTime() - startedAt)));
      err.flush();
      shown = true;
    }
  }

  private void clear() {
    if (shown) {
      err.print(CLEAR_LINE);
      err.flush();
      shown = false;
    }
  }
}
