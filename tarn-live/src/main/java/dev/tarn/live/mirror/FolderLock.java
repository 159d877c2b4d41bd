package dev.tarn.live.mirror;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps a mirror's folder for one run, among threads and processes. */
final class FolderLock implements AutoCloseable {
  // Closing any channel on a file frees all of the process's locks on it, so only one is opened.
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path folder;
  private final FileChannel channel;

  private FolderLock(Path folder, FileChannel channel) {
    this.folder = folder;
    this.channel = channel;
  }

  /** Empty if another run has it. */
  static Optional<FolderLock> tryAcquire(Path given) throws IOException {
    Path folder = given.toRealPath();
    if (!HELD.add(folder)) {
      return Optional.empty();
    }
    FileChannel channel = null;
    boolean held = false;
    try {
      channel =
          FileChannel.open(
              folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      held = channel.tryLock() != null;
      return held ? Optional.of(new FolderLock(folder, channel)) : Optional.empty();
    } finally {
      if (!held) {
        release(folder, channel);
      }
    }
  }

  @Override
  public void close() {
    if (channel.isOpen()) {
      release(folder, channel);
    }
  }

  private static void release(Path folder, @Nullable FileChannel channel) {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      HELD.remove(folder);
    }
  }
}
