package dev.tarn.bench;

import dev.tarn.core.type.Vectors;
import dev.tarn.lake.io.Disk;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The memory that a process with a 2 GB heap needs to load and update a table. Linux only. */
final class MemoryBenchmark {
  private static final String RESULTS = "results";
  private static final int BATCHES = 10;
  private static final int STRIDE = 100;

  private MemoryBenchmark() {}

  static Map<Target, Double> run(Path folder, long rows) throws IOException, InterruptedException {
    List<String> command =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "-XX:+UseParallelGC",
            "-Xmx2g",
            "-cp",
            System.getProperty("java.class.path"),
            Child.class.getName(),
            folder.toString(),
            Long.toString(rows));
    int status = new ProcessBuilder(command).inheritIO().start().waitFor();
    if (status != 0) {
      throw new IllegalStateException("The process with a 2 GB heap ended with status " + status);
    }
    List<Double> found =
        Files.readAllLines(folder.resolve(RESULTS)).stream().map(Double::valueOf).toList();
    return Map.of(Target.RESIDENT, found.get(0) / 1e9, Target.INDEX, found.get(1));
  }

  /** The process that is measured. It prints the table. */
  static final class Child {
    private Child() {}

    public static void main(String[] arguments) throws IOException {
      long rows = Long.parseLong(arguments[1]);
      try (LargeTable table = new LargeTable(Path.of(arguments[0], "warehouse"), rows, STRIDE)) {
        long heapBefore = liveHeap();
        double load = table.load();
        Measure.settle();
        // Whatever else the load left on the heap counts too, so this is an upper bound.
        long index =
            liveHeap() - heapBefore + Vectors.allocator().getAllocatedMemory() + indexFiles();
        double updates = 0;
        for (int batch = 0; batch < BATCHES; batch++) {
          updates += table.update();
        }
        table.requireExact();
        Measure.header("Keys", "Load, s", "Updates", "Updates, s");
        Measure.row(rows, load, BATCHES * rows / STRIDE, updates);
        Files.writeString(
            Path.of(arguments[0], RESULTS), peakResident() + "\n" + (double) index / rows);
      }
    }
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getCollectionUsage() != null)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }

  /** The part of the index that is mapped, from files that are open and have lost their names. */
  private static long indexFiles() throws IOException {
    long bytes = 0;
    for (Path descriptor : Disk.list(Path.of("/proc/self/fd"))) {
      try {
        if (Files.readSymbolicLink(descriptor).toString().matches(".*/index-\\d+ \\(deleted\\)")) {
          bytes += Files.size(descriptor);
        }
      } catch (NoSuchFileException closedSinceListed) {
        // The index's files stay open, so this was another.
      }
    }
    return bytes;
  }

  private static long peakResident() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("VmHWM:"))
        .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
        .findAny()
        .orElseThrow();
  }
}
