package dev.tarn.ingest.destination;

import dev.tarn.core.table.TableName;
import dev.tarn.core.task.Daemons;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs writes and commits beside the reading thread, in order for each table. After one fails the
 * rest are skipped, so that no position is committed past rows that were lost.
 */
final class WriteQueue implements AutoCloseable {
  private final ExecutorService threads;
  private final int capacity;
  private final Semaphore slots;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final Map<TableName, CompletableFuture<Void>> lastTasks = new HashMap<>();

  WriteQueue(int threadCount) {
    this.capacity = Math.min(threadCount, 12) + 4;
    this.slots = new Semaphore(capacity);
    this.threads =
        Executors.newFixedThreadPool(
            Math.min(threadCount, capacity), Daemons.named("tarn-ingest-writer"));
  }

  /** Waits while the queue is full. The cleanup runs whether or not the task does. */
  void submit(TableName table, Runnable task, Runnable cleanup) {
    slots.acquireUninterruptibly();
    CompletableFuture<Void> previous =
        lastTasks.getOrDefault(table, CompletableFuture.completedFuture(null));
    lastTasks.put(table, previous.thenRunAsync(() -> run(task, cleanup), threads));
    rethrow();
  }

  /** Waits for every task, and throws what the first one that failed threw. */
  void await() {
    drain();
    rethrow();
  }

  /** Waits for the tasks that have begun, and skips the others. */
  @Override
  public void close() {
    failure.compareAndSet(null, new IllegalStateException("The queue is closed"));
    drain();
    threads.shutdown();
  }

  private void run(Runnable task, Runnable cleanup) {
    try {
      try {
        if (failure.get() == null) {
          task.run();
        }
      } finally {
        cleanup.run();
      }
    } catch (RuntimeException | Error e) {
      failure.compareAndSet(null, e);
    } finally {
      slots.release();
    }
  }

  private void drain() {
    slots.acquireUninterruptibly(capacity);
    slots.release(capacity);
  }

  private void rethrow() {
    Throwable cause = failure.get();
    if (cause instanceof RuntimeException exception) {
      throw exception;
    }
    if (cause instanceof Error error) {
      throw error;
    }
  }
}
