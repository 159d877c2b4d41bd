package dev.tarn.ingest.source;

import dev.tarn.core.task.Daemons;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A stream that may keep its reader waiting. A thread reads ahead, so that waits can be timed. */
final class Pipe extends InputStream {
  private static final Duration PATIENCE = Duration.ofMillis(200);
  private static final byte[] END = new byte[0];

  private final BlockingQueue<byte[]> chunks = new ArrayBlockingQueue<>(32);
  private final BooleanSupplier interrupted;
  private final Runnable onIdle;
  private final Thread pump;
  private volatile @Nullable IOException failure;
  private InputStream chunk = InputStream.nullInputStream();
  private long firstReadAt;
  private boolean ended;

  Pipe(InputStream stream, BooleanSupplier interrupted, Runnable onIdle) {
    this.interrupted = interrupted;
    this.onIdle = onIdle;
    this.pump = Daemons.named("tarn-pipe").newThread(() -> pump(stream));
    pump.start();
  }

  @Override
  public int read() throws IOException {
    return await() ? chunk.read() : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    return await() ? chunk.read(target, offset, length) : -1;
  }

  /** At first it waits a little, since a format is best told from more than one line. */
  @Override
  public int available() throws IOException {
    return hasChunk(firstReadAt + PATIENCE.toNanos() - System.nanoTime()) ? 1 : 0;
  }

  @Override
  public void close() {
    pump.interrupt();
  }

  private boolean await() throws IOException {
    for (boolean first = true; !hasChunk(PATIENCE.toNanos()); first = false) {
      if (interrupted.getAsBoolean()) {
        throw new InterruptedIOException("the run was stopped");
      }
      if (first) {
        onIdle.run();
      }
    }
    if (firstReadAt == 0) {
      firstReadAt = System.nanoTime();
    }
    IOException cause = failure;
    if (ended && cause != null) {
      throw cause;
    }
    return !ended;
  }

  private boolean hasChunk(long nanos) throws IOException {
    if (ended || chunk.available() > 0) {
      return true;
    }
    try {
      byte[] next = chunks.poll(nanos, TimeUnit.NANOSECONDS);
      if (next == null) {
        return false;
      }
      ended = next.length == 0;
      chunk = new ByteArrayInputStream(next);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the run was stopped");
    }
  }

  private void pump(InputStream stream) {
    byte[] buffer = new byte[64 << 10];
    try {
      try {
        for (int count = stream.read(buffer); count >= 0; count = stream.read(buffer)) {
          if (count > 0) {
            chunks.put(Arrays.copyOf(buffer, count));
          }
        }
      } catch (IOException e) {
        failure = e;
      }
      chunks.put(END);
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }
}
