package dev.tarn.lake.log;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.lake.io.ByteSink;
import dev.tarn.lake.io.Disk;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Appends records to a segment. Only the table's writer may append, but any number of threads may
 * wait in {@link #sync}, where one sync serves all that was appended before it began.
 */
public final class LogAppender implements AutoCloseable {
  private final Path path;
  private final RandomAccessFile file;
  private final SyncMark mark;
  private volatile long written;
  private volatile long synced;
  private volatile @Nullable IOException syncFailure;

  public LogAppender(Path path) {
    this.path = path;
    this.mark = new SyncMark(path);

    try {
      this.file = new RandomAccessFile(path.toFile(), "rw");
    } catch (IOException e) {
      throw Disk.failure("write", path, e);
    }
    try {
      Disk.syncFolder(requireNonNull(path.getParent()));
    } catch (TarnException e) {
      close();
      throw e;
    }
  }

  /** Makes a segment durable, whoever appended to it. */
  public static void syncFile(Path path) {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      Disk.sync(path, file.getFD());
    } catch (IOException e) {
      // A segment is removed only after its checkpoint, which is durable.
      if (Files.exists(path)) {
        throw Disk.failure("sync", path, e);
      }
    }
  }

  public Path path() {
    return path;
  }

  /** After a failed sync, later ones may report success for data that the disk never got. */
  public boolean hasFailed() {
    return syncFailure != null;
  }

  /** Adds a record after the tail, cutting off what a crash left there. Returns where it ends. */
  public long append(LogTail tail, LogRecord record) {
    try {
      ByteSink frames = new ByteSink();
      if (tail.isEmpty()) {
        LogCodec codec = new LogCodec(record.added().columns(), record.deletedKeys().columns());
        Frames.write(frames, 0, codec::writeHeader);
      }
      Frames.write(frames, synced, out -> LogCodec.write(out, record));
      if (file.length() > tail.length()) {
        file.setLength(tail.length());
        Disk.sync(path, file.getFD());
      }
      Disk.beforeWrite(path);
      file.seek(tail.length());
      file.write(frames.array(), 0, frames.size());
      written = tail.length() + frames.size();
      return written;
    } catch (IOException e) {
      throw Disk.failure("write", path, e);
    }
  }

  /** Returns once the file is durable up to a position. */
  public void sync(long position) {
    if (synced < position) {
      syncUnlessDone(position);
    }
  }

  private synchronized void syncUnlessDone(long position) {
    if (synced < position && syncFailure == null) {
      long target = written;
      try {
        Disk.sync(path, file.getFD());
        synced = target;
        mark.write(target);
      } catch (IOException e) {
        syncFailure = e;
      }
    }
    if (synced < position) {
      throw new TarnException(
          ErrorCode.COMMIT_UNKNOWN,
          syncFailure,
          "The disk did not confirm a write to %s, so a crash may lose it: check the disk, and read"
              + " the table before you write again",
          path);
    }
  }

  @Override
  public synchronized void close() {
    try (file;
        mark) {
      if (!hasFailed()) {
        sync(written);
      }
    } catch (IOException e) {
      throw Disk.failure("close", path, e);
    }
  }
}
