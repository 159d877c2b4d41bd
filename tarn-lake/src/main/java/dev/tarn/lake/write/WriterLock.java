package dev.tarn.lake.write;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.core.error.Cancellation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.TableFolder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The right to write one table, across threads and processes. The system frees it if its holder
 * dies.
 */
final class WriterLock {
  private static final long POLL_NANOS = 2_000_000;
  private static final long SLICE_NANOS = 200_000_000;

  // Closing any channel on a file frees all of the process's locks on it. So within a JVM, even
  // across stores, only the holder of the file's semaphore may have it open.
  private static final Cache<Path, Semaphore> TURNS = Caffeine.newBuilder().weakValues().build();

  private final TableName table;
  private final Path file;
  private final boolean apart;
  private final Semaphore turn;

  WriterLock(TableName table, TableFolder folder) {
    this.table = table;
    this.file = folder.writerLock();
    this.apart = folder.isApart();
    this.turn = TURNS.get(file, unused -> new Semaphore(1, true));
  }

  /** The held lock. Any thread may close it, once. */
  interface Hold extends AutoCloseable {
    @Override
    void close();
  }

  Hold acquire(Duration wait) {
    long deadline = System.nanoTime() + wait.toNanos();
    try {
      while (!turn.tryAcquire(
          Math.min(deadline - System.nanoTime(), SLICE_NANOS), TimeUnit.NANOSECONDS)) {
        Cancellation.check();
        if (System.nanoTime() >= deadline) {
          throw locked("another writer in this process (" + Self.PID + ")", wait);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TarnException(ErrorCode.CANCELLED, e, "Cancelled while waiting to write %s", table);
    }
    return requireNonNull(lockFile(deadline, holder -> locked(holder, wait)));
  }

  /** Null if the lock is held, or this process may not write the table. */
  @Nullable Hold tryAcquire() {
    return !isReadOnly() && turn.tryAcquire() ? lockFile(System.nanoTime(), null) : null;
  }

  /** Whether the lock is free, and the process that last held it has ended. */
  boolean isAbandoned() {
    if (!turn.tryAcquire()) {
      return false;
    }
    try {
      Matcher pid = Pattern.compile("process (\\d{1,18})").matcher(holder());
      return pid.lookingAt() && ProcessHandle.of(Long.parseLong(pid.group(1))).isEmpty();
    } finally {
      turn.release();
    }
  }

  private @Nullable Hold lockFile(
      long deadline, @Nullable Function<String, TarnException> failure) {
    FileChannel channel = null;
    boolean held = false;
    try {
      if (apart) {
        Disk.createFolder(requireNonNull(file.getParent()));
      }
      channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      FileLock lock = channel.tryLock();
      while (lock == null
          && System.nanoTime() < deadline
          && !Thread.currentThread().isInterrupted()) {
        Cancellation.check();
        LockSupport.parkNanos(POLL_NANOS);
        lock = channel.tryLock();
      }
      if (lock == null) {
        if (failure != null) {
          throw failure.apply(holder());
        }
        return null;
      }
      Disk.write(channel, ByteBuffer.wrap(Self.DESCRIPTION), 0);
      held = true;
      FileChannel locked = channel;
      return () -> release(locked);
    } catch (IOException e) {
      throw Files.exists(file.getParent())
          ? Disk.failure("lock", file, e)
          : new TarnException(ErrorCode.TABLE_NOT_FOUND, e, "Table %s has been dropped", table);
    } finally {
      if (!held) {
        release(channel);
      }
    }
  }

  private void release(@Nullable FileChannel channel) {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      throw Disk.failure("unlock", file, e);
    } finally {
      turn.release();
    }
  }

  private boolean isReadOnly() {
    return !Files.isWritable(file) && Files.exists(file);
  }

  private String holder() {
    try {
      return new String(Files.readAllBytes(file), StandardCharsets.UTF_8)
          .lines()
          .findFirst()
          .orElse("another process");
    } catch (IOException unreadable) {
      return "another process";
    }
  }

  private TarnException locked(String holder, Duration wait) {
    return new TarnException(
        ErrorCode.TABLE_LOCKED,
        "Table %s is being written by %s, and was still locked after %d s: wait for that to finish,"
            + " or stop it",
        table,
        holder,
        wait.toSeconds());
  }

  /**
   * This process, as a waiting writer names it. Its arguments may hold passwords, so only the
   * command.
   */
  private static final class Self {
    private static final long PID = ProcessHandle.current().pid();
    private static final byte[] DESCRIPTION = describe().getBytes(StandardCharsets.UTF_8);

    private static String describe() {
      Matcher command =
          Pattern.compile(" (sql|ingest|serve|demo)( |$)")
              .matcher(System.getProperty("sun.java.command", ""));
      return "process "
          + PID
          + (command.find() ? " (tarn " + command.group(1) + ")" : "")
          + " of user "
          + System.getProperty("user.name")
          + "\n";
    }
  }
}
