package dev.tarn.ingest.source;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.task.Daemons;
import dev.tarn.ingest.format.RecordReader;
import dev.tarn.ingest.option.FileFormat;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A stream, cut into segments that can be read twice, as creating a table needs. A thread reads the
 * records as they come.
 */
final class StreamChunks implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(50);
  private static final Duration LONGEST = Duration.ofMillis(500);
  private static final int MAX_BYTES = 16 << 20;

  private final StreamSegment stream;
  private final BlockingQueue<Kept> queue = new LinkedBlockingQueue<>();
  private final Semaphore room = new Semaphore(MAX_BYTES);
  private final Thread thread;
  private volatile @Nullable RecordReader reader;
  private volatile @Nullable Throwable failure;
  private volatile boolean ended;

  private record Kept(
      InputRecord record, long offset, long line, @Nullable RecordException failure) {
    int weight() {
      return (int) Math.min(record.footprint(), MAX_BYTES);
    }
  }

  StreamChunks(StreamSegment stream, Notices notices) {
    this.stream = stream;
    this.thread = Daemons.named("tarn-ingest-reader").newThread(() -> read(notices));
    thread.start();
  }

  boolean isExhausted() {
    return ended && queue.isEmpty() && failure == null;
  }

  /** The records up to the next pause, if there are any. */
  Optional<Segment> poll() throws IOException {
    List<Kept> records = new ArrayList<>();
    long deadline = System.nanoTime() + LONGEST.toNanos();
    try {
      for (Kept next = take();
          next != null;
          next = System.nanoTime() - deadline < 0 ? take() : null) {
        records.add(next);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the run was stopped");
    }
    room.release(records.stream().mapToInt(Kept::weight).sum());
    Throwable cause = failure;
    if (cause != null && records.isEmpty() && queue.isEmpty()) {
      throw cause instanceof IOException known
          ? known
          : new IOException(TarnException.from(cause).getMessage(), cause);
    }
    return records.isEmpty()
        ? Optional.empty()
        : Optional.of(new Chunk(records, requireNonNull(reader)));
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private @Nullable Kept take() throws InterruptedException {
    return queue.poll(PAUSE.toNanos(), TimeUnit.NANOSECONDS);
  }

  private void read(Notices notices) {
    InputRecord record = new InputRecord();
    try (RecordReader opened = stream.open(null, new ReadContext(List.of(), notices, () -> {}))) {
      reader = opened;
      while (true) {
        RecordException broken = null;
        try {
          if (!opened.next(record)) {
            return;
          }
        } catch (RecordException e) {
          broken = e;
        }
        Kept kept = new Kept(record.duplicate(), opened.offset(), opened.line(), broken);
        room.acquire(kept.weight());
        queue.add(kept);
      }
    } catch (InterruptedException | InterruptedIOException stopped) {
      Thread.currentThread().interrupt();
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
    } finally {
      ended = true;
    }
  }

  private final class Chunk implements Segment {
    private final List<Kept> records;
    private final RecordReader origin;

    Chunk(List<Kept> records, RecordReader origin) {
      this.records = records;
      this.origin = origin;
    }

    @Override
    public String name() {
      return stream.name();
    }

    @Override
    public RecordReader open(@Nullable String held, ReadContext context) {
      return new RecordReader() {
        private int next;
        private Kept current = records.get(0);

        @Override
        public boolean next(InputRecord record) {
          if (next == records.size()) {
            return false;
          }
          current = records.get(next++);
          record.copyFrom(current.record());
          if (current.failure() != null) {
            throw current.failure();
          }
          return true;
        }

        @Override
        public long offset() {
          return current.offset();
        }

        @Override
        public long line() {
          return current.line();
        }

        @Override
        public FileFormat format() {
          return origin.format();
        }

        @Override
        public String header() {
          return origin.header();
        }

        @Override
        public boolean mayUseDecimalCommas() {
          return origin.mayUseDecimalCommas();
        }

        @Override
        public void close() {}
      };
    }
  }
}
