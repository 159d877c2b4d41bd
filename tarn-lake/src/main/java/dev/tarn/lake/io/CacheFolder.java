package dev.tarn.lake.io;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A folder of cached files that this process has to itself. It takes the first one that no other
 * holds, so one command finds what the command before it fetched.
 */
final class CacheFolder implements AutoCloseable {
  // Closing any channel on a file frees all of the process's locks on it.
  private static final Set<Path> TAKEN = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel lock;

  private CacheFolder(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /** Also empties the other folders that no one holds, so that only running processes add up. */
  static CacheFolder take(Path parent) {
    Disk.createFolder(parent);
    CacheFolder own = null;
    for (int number = 0; own == null; number++) {
      own = tryTake(parent.resolve(Integer.toString(number)));
    }
    Disk.createFolder(own.path);
    for (Path other : Disk.list(parent)) {
      try (CacheFolder idle = Files.isDirectory(other) ? tryTake(other) : null) {
        if (idle != null) {
          Disk.delete(other);
        }
      }
    }
    return own;
  }

  private static @Nullable CacheFolder tryTake(Path path) {
    if (!TAKEN.add(path)) {
      return null;
    }
    CacheFolder folder = null;
    Path file = path.resolveSibling(path.getFileName() + ".lock");
    try {
      FileChannel channel =
          FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      try {
        folder = channel.tryLock() == null ? null : new CacheFolder(path, channel);
        return folder;
      } finally {
        if (folder == null) {
          channel.close();
        }
      }
    } catch (IOException e) {
      throw Disk.failure("lock", file, e);
    } finally {
      if (folder == null) {
        TAKEN.remove(path);
      }
    }
  }

  Path path() {
    return path;
  }

  @Override
  public void close() {
    try {
      lock.close();
    } catch (IOException e) {
      throw Disk.failure("unlock", path, e);
    } finally {
      TAKEN.remove(path);
    }
  }
}
