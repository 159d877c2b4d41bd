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
import java.util.TreeSet;

/**
 * Follows which names, removals and bytes of a warehouse have been synced, and copies it as a crash
 * would leave it. SQLite answers for the catalog's bytes: they are as they are now, or as its last
 * synced commit left them.
 */
public final class VolatileDisk implements DiskEvents {
  private static final List<String> CATALOG = List.of("catalog.db", "catalog.db-wal");

  private final Path root;
  private final Map<Path, Long> syncing = new HashMap<>();
  private final Map<Path, Long> syncedLength = new HashMap<>();
  private final Map<Path, List<Path>> syncingNames = new HashMap<>();
  private final Map<Path, List<Path>> syncedNames = new HashMap<>();
  private final Map<Path, byte[]> removedFiles = new HashMap<>();
  private final Set<Path> removedFolders = new HashSet<>();
  private Map<String, byte[]> syncedCatalog = Map.of();

  /** For a warehouse that is yet to be made. */
  public VolatileDisk(Path root) {
    this.root = root;
  }

  /** What becomes of all that was not synced. */
  public enum Loss {
    /** It stays, as when only the process is killed. */
    NONE,
    ALL,
    /** Any name or removal may stay, and any part of the bytes, some of them as zeros. */
    SOME
  }

  /** Copies a warehouse as a snapshot of its file system would. */
  public static void copy(Path warehouse, Path target) throws IOException {
    new VolatileDisk(warehouse).copyTo(target, Loss.NONE, new Random(0));
  }

  @Override
  public void on(Step step, Path path) throws IOException {
    boolean folder = Files.isDirectory(path);
    if (step == Step.SYNC && folder) {
      syncingNames.put(path, Disk.list(path));
    } else if (step == Step.SYNC) {
      syncing.put(path, path.toFile().length());
    } else if (step == Step.SYNCED && folder) {
      syncedNames.put(path, syncingNames.get(path));
    } else if (step == Step.SYNCED) {
      syncedLength.put(path, syncing.get(path));
    } else if (step == Step.DELETE && folder) {
      removedFolders.add(path);
    } else if (step == Step.DELETE && Files.exists(path)) {
      removedFiles.put(path, Files.readAllBytes(path));
    } else if (step == Step.RENAME) {
      syncedCatalog = Map.of(CATALOG.get(0), Files.readAllBytes(path));
    } else if (step == Step.COMMITTED) {
      syncedCatalog = catalog();
    }
  }

  public void copyTo(Path target, Loss loss, Random random) throws IOException {
    Files.createDirectories(target);
    if (survives(root, loss, random)) {
      if (survives(root.resolve(CATALOG.get(0)), loss, random)) {
        for (Map.Entry<String, byte[]> file :
            (loses(loss, random) ? syncedCatalog : catalog()).entrySet()) {
          Files.write(target.resolve(file.getKey()), file.getValue());
        }
      }
      copy(root.resolve("tables"), target.resolve("tables"), loss, random);
    }
  }

  private Map<String, byte[]> catalog() throws IOException {
    Map<String, byte[]> files = new HashMap<>();
    for (String name : CATALOG) {
      if (Files.exists(root.resolve(name))) {
        files.put(name, Files.readAllBytes(root.resolve(name)));
      }
    }
    return files;
  }

  private static boolean loses(Loss loss, Random random) {
    return loss == Loss.ALL || (loss == Loss.SOME && random.nextBoolean());
  }

  /** A name is as it is now, or as it was when its folder was last synced. */
  private boolean survives(Path path, Loss loss, Random random) {
    return loses(loss, random)
        ? syncedNames.getOrDefault(path.getParent(), List.of()).contains(path)
        : Files.exists(path);
  }

  private void copy(Path from, Path to, Loss loss, Random random) throws IOException {
    if (!survives(from, loss, random)) {
      return;
    }
    if (Files.isDirectory(from) || removedFolders.contains(from)) {
      Files.createDirectory(to);
      Set<Path> children = new TreeSet<>(Disk.list(from));
      children.addAll(syncedNames.getOrDefault(from, List.of()));
      for (Path child : children) {
        copy(child, to.resolve(child.getFileName()), loss, random);
      }
      return;
    }
    byte[] bytes = Files.exists(from) ? Files.readAllBytes(from) : removedFiles.get(from);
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
