package dev.tarn.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.lake.io.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Many small durable commits to one table, with default upkeep. */
final class SmallCommitBenchmark {
  private static final int KEYS = 100_000;
  private static final int COMMITS = 2000;
  private static final int REPORT_EVERY = 250;
  private static final int COMMIT_ROWS = 100;
  private static final int SINGLE_ROW_COMMITS = 8000;

  private final TarnSubject subject;
  private final Map<Long, Order> expected = new ConcurrentHashMap<>();

  private SmallCommitBenchmark(TarnSubject subject) {
    this.subject = subject;
  }

  /** Whether files, metadata and commit time level off. */
  static void levelling() {
    Measure.header(
        "Path", "Commits", "Data files", "Delete files", "Snapshots", "Metadata, kB", "Commit, ms");
    withTable((benchmark, folder) -> benchmark.level(folder, false));
    withTable((benchmark, folder) -> benchmark.level(folder, true));
  }

  /** What clients gain from sharing a sync. */
  static void clients() {
    Measure.header("Clients", "Commits/s");
    withTable(
        (benchmark, folder) -> {
          // Warms up.
          benchmark.commitSingleRows(4);
          benchmark.commitSingleRows(4);
          for (int clients : List.of(1, 4, 16)) {
            Measure.row(
                clients,
                SINGLE_ROW_COMMITS / Measure.seconds(() -> benchmark.commitSingleRows(clients)));
          }
        });
  }

  private static void withTable(BiConsumer<SmallCommitBenchmark, Path> work) {
    Measure.inFolder(
        folder -> {
          try (TarnSubject subject =
              new TarnSubject(folder, TarnSubject.KeyShape.BIGINT, Map.of())) {
            SmallCommitBenchmark benchmark = new SmallCommitBenchmark(subject);
            benchmark.upsert(LongStream.range(0, KEYS), 0);
            work.accept(benchmark, folder);
            Checksum checksum = new Checksum();
            benchmark.expected.values().forEach(checksum::add);
            subject.readBack().requireEqual(checksum, "Tarn");
            return true;
          }
        });
  }

  private void level(Path warehouse, boolean checkpointEach) {
    SplittableRandom random = new SplittableRandom(1);
    List<Double> seconds = new ArrayList<>();
    for (int commit = 1; commit <= COMMITS; commit++) {
      int change = commit * COMMIT_ROWS;
      seconds.add(
          Measure.seconds(
              () -> {
                upsert(random.longs(COMMIT_ROWS, 0, KEYS), change);
                if (checkpointEach) {
                  try (TableWriter writer = subject.table().writer()) {
                    writer.maintain(new Maintenance.Checkpoint());
                  }
                }
              }));
      if (commit % REPORT_EVERY == 0) {
        report(
            warehouse, checkpointEach ? "Checkpoint each" : "Log", commit, Measure.median(seconds));
        seconds.clear();
      }
    }
  }

  private void report(Path warehouse, String path, int commits, double seconds) {
    List<Path> metadata =
        Disk.list(warehouse.resolve("tables").resolve(subject.table().id()).resolve("metadata"));
    try (TableVersion version = subject.table().current()) {
      Map<Boolean, Set<String>> files =
          version.files().stream()
              .collect(
                  Collectors.partitioningBy(
                      file -> file.content() == StoredFile.Content.DATA,
                      Collectors.mapping(StoredFile::path, toSet())));
      Measure.row(
          path,
          commits,
          requireNonNull(files.get(true)).size(),
          requireNonNull(files.get(false)).size(),
          metadata.stream().filter(file -> file.toString().contains("/snap-")).count(),
          metadata.stream().mapToLong(file -> file.toFile().length()).sum() / 1000,
          seconds * 1000);
    }
  }

  private void commitSingleRows(int clients) {
    ExecutorService threads = Executors.newFixedThreadPool(clients);
    try {
      CompletableFuture.allOf(
              IntStream.range(0, SINGLE_ROW_COMMITS)
                  .mapToObj(
                      id ->
                          CompletableFuture.runAsync(
                              () -> upsert(LongStream.of(id), clients), threads))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
    } finally {
      threads.shutdown();
    }
  }

  private void upsert(LongStream ids, int change) {
    List<Order> orders = ids.mapToObj(id -> Order.of(id, change + (int) id, change)).toList();
    orders.forEach(order -> expected.put(order.id(), order));
    subject.commit(List.of(subject.upserts(orders)));
  }
}
