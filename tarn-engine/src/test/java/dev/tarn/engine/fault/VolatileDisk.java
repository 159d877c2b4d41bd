package dev.tarn.engine.fault;

import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.DiskEvents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Follows which names and bytes below a warehouse's tables have been synced, and copies it as a
 * crash would leave it. SQLite answers for the catalog's own durability, so that is copied as it
 * is.
 */
final class VolatileDisk implements DiskEvents {
  private final Path root;
  private final Map<Path, Long> syncing = new HashMap<>();
  private final Map<Path, Long> syncedLength = new HashMap<>();
  private final Map<Path, List<Path>> syncingNames = new HashMap<>();
  private final Set<Path> syncedNames = new HashSet<>();

  VolatileDisk(Path root) {
    this.root = root;
  }

  /** What becomes of all that was not synced. */
  enum Loss {
    /** It stays, as when only the process is killed. */
    NONE,
    ALL,
    /** Any name may stay, and any part of the bytes, some of them as zeros. */
    SOME
  }

  @Override
  public void on(Step step, Path path) {
    boolean folder = Files.isDirectory(path);
    if (step == Step.SYNC && folder) {
      syncingNames.put(path, Disk.list(path));
    } else if (step == Step.SYNC) {
      syncing.put(path, path.toFile().length());
    } else if (step == Step.SYNCED && folder) {
      syncedNames.addAll(syncingNames.get(path));
    } else if (step == Step.SYNCED) {
      syncedLength.put(path, syncing.get(path));
    }
  }

  void copyTo(Path target, Loss loss, Random random) throws IOException {
    Files.createDirectories(target);
    for (String name : List.of("catalog.db", "catalog.db-wal")) {
      if (Files.exists(root.resolve(name))) {
        Files.copy(root.resolve(name), target.resolve(name));
      }
    }
    copy(root.resolve("tables"), target.resolve("tables"), loss, random);
  }

  private void copy(Path from, Path to, Loss loss, Random random) throws IOException {
    if (!syncedNames.contains(from)
        && (loss == Loss.ALL || (loss == Loss.SOME && random.nextBoolean()))) {
      return;
    }
    if (Files.isDirectory(from)) {
      Files.createDirectory(to);
      for (Path child : Disk.list(from)) {
        copy(child, to.resolve(child.getFileName()), loss, random);
      }
      return;
    }
    byte[] bytes = Files.readAllBytes(from);
    int synced = (int) Math.min(bytes.length, syncedLength.getOrDefault(from, 0L));
    if (loss != Loss.NONE) {
      bytes =
          Arrays.copyOf(
              bytes, loss == Loss.ALL ? synced : random.nextInt(synced, bytes.length + 1));
      int hole = random.nextInt(synced, bytes.length + 1);
      Arrays.fill(bytes, hole, random.nextInt(hole, bytes.length + 1), (byte) 0);
    }
    Files.write(to, bytes);
  }
}
