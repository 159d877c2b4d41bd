package dev.tarn.kudu.write;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.Cancellation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the writers of one table apart, among the threads and processes that share a warehouse's
 * folder. The system frees it if its holder dies.
 */
public final class WriterLock implements AutoCloseable {
  private static final long POLL_MILLIS = 5;
  private static final long SLICE_NANOS = 200_000_000;

  // Closing any channel on a file frees all of the process's locks on it, so threads take turns.
  private static final Map<Path, Semaphore> TURNS = new ConcurrentHashMap<>();

  private final Semaphore turn;
  private final FileChannel channel;

  private WriterLock(Semaphore turn, FileChannel channel) {
    this.turn = turn;
    this.channel = channel;
  }

  static WriterLock acquire(Path file, TableName table, Duration wait) {
    long deadline = System.nanoTime() + wait.toNanos();
    try {
      Path folder = Files.createDirectories(requireNonNull(file.getParent())).toRealPath();
      Semaphore turn =
          TURNS.computeIfAbsent(
              folder.resolve(file.getFileName()), unused -> new Semaphore(1, true));
      if (awaitTurn(turn, deadline)) {
        WriterLock lock = lock(file, turn, deadline);
        if (lock != null) {
          return lock;
        }
      }
    } catch (IOException e) {
      throw TarnException.from(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TarnException(ErrorCode.CANCELLED, e, "Cancelled while waiting to write %s", table);
    }
    throw new TarnException(
        ErrorCode.TABLE_LOCKED,
        "Table %s is being written by another statement or ingest, and was still locked after %d s:"
            + " wait for that to finish, or stop it",
        table,
        wait.toSeconds());
  }

  /** The same for every holder of this lock, and for no writer on another machine. */
  String holder() {
    try {
      if (channel.size() == 0) {
        channel.write(StandardCharsets.UTF_8.encode(UUID.randomUUID().toString()), 0);
      }
      ByteBuffer text = ByteBuffer.allocate((int) channel.size());
      channel.read(text, 0);
      return StandardCharsets.UTF_8.decode(text.flip()).toString();
    } catch (IOException e) {
      throw TarnException.from(e);
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw TarnException.from(e);
    } finally {
      turn.release();
    }
  }

  private static boolean awaitTurn(Semaphore turn, long deadline) throws InterruptedException {
    while (!turn.tryAcquire(
        Math.min(deadline - System.nanoTime(), SLICE_NANOS), TimeUnit.NANOSECONDS)) {
      if (System.nanoTime() - deadline >= 0) {
        return false;
      }
      Cancellation.check();
    }
    return true;
  }

  private static @Nullable WriterLock lock(Path file, Semaphore turn, long deadline)
      throws IOException, InterruptedException {
    FileChannel channel = null;
    boolean held = false;
    try {
      channel =
          FileChannel.open(
              file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
      held = channel.tryLock() != null;
      while (!held && System.nanoTime() < deadline) {
        Cancellation.check();
        Thread.sleep(POLL_MILLIS);
        held = channel.tryLock() != null;
      }
      return held ? new WriterLock(turn, channel) : null;
    } finally {
      if (!held) {
        if (channel != null) {
          channel.close();
        }
        turn.release();
      }
    }
  }
}
