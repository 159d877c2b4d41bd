package dev.tarn.bench;

import static java.util.stream.Collectors.joining;

import dev.tarn.lake.io.Disk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;

/** Timing, and the folders that benchmarks work in. */
final class Measure {
  private static final Duration QUIET = Duration.ofMillis(200);

  private Measure() {}

  static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  /** Collects garbage and waits until this process is idle, so that no earlier work is timed. */
  static void settle() {
    System.gc();
    Duration used = Duration.ZERO;
    Duration before;
    do {
      before = used;
      LockSupport.parkNanos(QUIET.toNanos());
      used = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    } while (used.minus(before).compareTo(QUIET.dividedBy(4)) > 0);
  }

  static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  static double percentile(List<Double> values, int percent) {
    return values.stream().sorted().toList().get((values.size() - 1) * percent / 100);
  }

  /** The checkout's {@code tarn} script. Benchmarks run in the checkout's top folder. */
  static String launcher() {
    return Path.of("tarn").toAbsolutePath().toString();
  }

  /** Work that needs a folder, and may fail in any way. */
  interface Work<T> {
    T run(Path folder) throws Exception;
  }

  /** Runs work in a new folder under {@code java.io.tmpdir}, and removes the folder. */
  static <T> T inFolder(Work<T> work) {
    Path folder = Path.of(System.getProperty("java.io.tmpdir"), "tarn-bench-" + UUID.randomUUID());
    Disk.createFolder(folder);
    try {
      return work.run(folder);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    } finally {
      Disk.delete(folder);
    }
  }

  /** Prints a row of a Markdown table. Whole numbers get separators, and fractions two digits. */
  static void row(Object... cells) {
    System.out.println(
        Arrays.stream(cells).map(Measure::format).collect(joining(" | ", "| ", " |")));
  }

  static void header(String... names) {
    row((Object[]) names);
    System.out.println("|---".repeat(names.length) + "|");
  }

  private static String format(Object cell) {
    if (cell instanceof Double number) {
      return String.format(Locale.ROOT, number < 100 ? "%.2f" : "%,.0f", number);
    }
    return cell instanceof Number number
        ? String.format(Locale.ROOT, "%,d", number.longValue())
        : cell.toString();
  }
}
