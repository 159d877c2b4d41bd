package dev.tarn.lake.upkeep;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.task.Cluster;
import dev.tarn.lake.log.LogTail;
import dev.tarn.lake.state.LeasedState;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.TableState;
import dev.tarn.lake.write.TableEditor;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one table in shape: on request, and by itself beside the table's writer.
 *
 * <p>The slow part of automatic upkeep runs in the background without holding the table. Its result
 * waits as a {@link Step} until a thread, often the writer's own, finds the table between
 * transactions. So a stream that never pauses cannot starve it, and never conflicts with it.
 */
public final class Upkeep {
  private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
  private static final long MAX_LOG_BYTES = 8 << 20;
  private static final long MAX_ROWS_AT_EXIT = 250_000;
  // Snapshots grow old in a table that no one writes, too.
  private static final Duration IDLE_EXAMINATION = Duration.ofHours(1);
  private static final int TTL_CHECKS = 10;
  private static final Duration RETRY_DELAY = Duration.ofSeconds(30);

  private final TableEditor editor;
  private final TableLoader loader;
  private final Executor background;
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final ReentrantLock working = new ReentrantLock();
  private final AtomicReference<@Nullable Step> waiting = new AtomicReference<>();
  // While above 0, background work gives way.
  private final AtomicInteger interruptions = new AtomicInteger();
  private volatile long examinedSnapshot;
  private volatile String lastFailure = "";
  private volatile Instant examinedAt = Instant.EPOCH;
  private volatile Instant failedAt = Instant.EPOCH;
  private volatile Instant rowsExpiredAt = Instant.EPOCH;

  public Upkeep(TableEditor editor, Executor background) {
    this.editor = editor;
    this.loader = editor.loader();
    this.background = background;
  }

  /** Runs upkeep for the open writer. */
  public void run(Maintenance maintenance) {
    if (maintenance instanceof Maintenance.Checkpoint) {
      editor.checkpoint();
      return;
    }
    alone(
        () ->
            editor.run(
                () -> {
                  if (maintenance instanceof Maintenance.OptimizeDeletes deletes) {
                    DeleteCompaction.run(editor, deletes.granularity(), entry -> true);
                    return;
                  }
                  editor.checkpoint();
                  RowExpiry.run(editor);
                  if (maintenance instanceof Maintenance.Optimize) {
                    optimize();
                  } else {
                    vacuum();
                  }
                }));
  }

  /** Does what is due and quick, and starts the rest. A failure here must not fail a commit. */
  public void poke() {
    if (!hasPassed(failedAt, RETRY_DELAY)) {
      return;
    }
    quietly(
        () -> {
          if (waiting.get() != null) {
            editor.ifIdle(this::commitWaiting);
          }
          TableState state = loader.find().orElse(null);
          if (state == null || state.head().hasForeignCommit() || isCheckpointDue(state)) {
            editor.ifIdle(editor::checkpoint);
          }
          if (state != null
              && editor.hasWritten()
              && state.shape().options().maintenanceEnabled()) {
            if (isRowExpiryDue(state)) {
              editor.ifIdle(this::expireRows);
            }
            schedule();
          }
        });
  }

  /** Ends upkeep for good, as before the table is dropped. */
  public void stop() {
    interruptions.incrementAndGet();
    alone(() -> {});
  }

  /**
   * Checkpoints before the process exits. Short-lived processes also do their share of compaction.
   */
  public void finish() {
    interruptions.incrementAndGet();
    working.lock();
    try {
      editor.close();
      AtomicBoolean due = new AtomicBoolean();
      // A table that cannot be read has already failed whoever tried.
      quietly(
          () -> due.set(loader.isLoaded() && !loader.log().isEmpty() && editor.isResponsible()));
      if (due.get()) {
        editor.unlessHeldElsewhere(editor::checkpoint);
      }
      if (editor.hasWritten()) {
        quietly(() -> editor.unlessHeldElsewhere(this::finishCompaction));
      }
    } finally {
      discardWaiting();
      working.unlock();
    }
  }

  private void finishCompaction() {
    if (!editor.latest().shape().options().maintenanceEnabled()) {
      return;
    }
    commitWaiting();
    TableState state = editor.checkpoint();
    long rows =
        CompactionPolicy.STEADY.plan(state).stream()
            .flatMap(List::stream)
            .mapToLong(CompactionPolicy.Candidate::rows)
            .sum();
    CompactionPolicy policy =
        rows <= MAX_ROWS_AT_EXIT ? CompactionPolicy.STEADY : CompactionPolicy.OVERDUE;
    waiting.set(prepare(state, policy, () -> false));
    commitWaiting();
    expireSnapshots();
  }

  private void optimize() {
    Cluster cluster = loader.warehouse().cluster();
    if (cluster != null) {
      new ClusterCompaction(editor, cluster).run();
      return;
    }
    while (true) {
      TableState state = editor.checkpoint();
      List<List<CompactionPolicy.Candidate>> groups = CompactionPolicy.FULL.plan(state);
      if (groups.isEmpty()) {
        return;
      }
      Compaction.prepare(editor, state, groups, () -> false).commit();
    }
  }

  private void vacuum() {
    List<Snapshot> expired = new SnapshotExpiry(loader).expireAll();
    FileCleanup cleanup = new FileCleanup(loader.head());
    cleanup.removeExpired(expired);
    cleanup.removeLeftovers();
  }

  private void schedule() {
    if (waiting.get() == null
        && (examinedSnapshot != loader.head().snapshotId()
            || hasPassed(examinedAt, IDLE_EXAMINATION))
        && scheduled.compareAndSet(false, true)) {
      background.execute(this::workInBackground);
    }
  }

  private void workInBackground() {
    if (!working.tryLock()) {
      scheduled.set(false);
      return;
    }
    BooleanSupplier cancelled = () -> interruptions.get() > 0;
    boolean ran = !cancelled.getAsBoolean();
    try {
      if (ran) {
        quietly(() -> examine(cancelled));
      }
    } finally {
      scheduled.set(false);
      working.unlock();
    }
    if (ran && !cancelled.getAsBoolean()) {
      poke();
    }
  }

  private void examine(BooleanSupplier cancelled) {
    examinedSnapshot = loader.head().snapshotId();
    examinedAt = loader.warehouse().now();
    if (waiting.get() == null && loader.latest().shape().options().maintenanceEnabled()) {
      expireSnapshots();
      try (LeasedState leased = LeasedState.latest(loader, loader::latest)) {
        waiting.set(prepare(leased.state(), CompactionPolicy.STEADY, cancelled));
      }
    }
  }

  private @Nullable Step prepare(
      TableState state, CompactionPolicy policy, BooleanSupplier cancelled) {
    List<List<CompactionPolicy.Candidate>> groups = policy.plan(state);
    if (!groups.isEmpty()) {
      return Compaction.prepare(editor, state, groups, cancelled);
    }
    return state.dataFiles().stream().anyMatch(DeleteCompaction::isDue)
        ? () -> DeleteCompaction.run(editor, null, DeleteCompaction::isDue)
        : null;
  }

  private void expireSnapshots() {
    List<Snapshot> expired = new ArrayList<>();
    if (new SnapshotExpiry(loader).isDue()) {
      editor.unlessHeldElsewhere(() -> expired.addAll(new SnapshotExpiry(loader).expireOld()));
    }
    if (!expired.isEmpty()) {
      new FileCleanup(loader.head()).removeExpired(expired);
    }
  }

  private void expireRows() {
    rowsExpiredAt = loader.warehouse().now();
    RowExpiry.run(editor);
  }

  private boolean isRowExpiryDue(TableState state) {
    Duration ttl = state.shape().options().logTtl();
    return ttl != null && hasPassed(rowsExpiredAt, ttl.dividedBy(TTL_CHECKS));
  }

  private boolean isCheckpointDue(TableState state) {
    LogTail log = state.log();
    return !log.isEmpty()
        && (log.rows().size() >= loader.warehouse().tuning().maxLogRows()
            || log.length() >= MAX_LOG_BYTES
            || hasPassed(log.since(), state.shape().options().checkpointInterval()))
        && editor.isResponsible();
  }

  private boolean hasPassed(Instant start, Duration time) {
    return Duration.between(start, loader.warehouse().now()).compareTo(time) >= 0;
  }

  // The step counts as waiting until it is in, so that no one plans the same work again.
  private void commitWaiting() {
    takeWaiting(Step::commit);
  }

  private void discardWaiting() {
    editor.run(() -> takeWaiting(Step::discard));
  }

  private void takeWaiting(Consumer<Step> use) {
    Step step = waiting.get();
    if (step != null) {
      try {
        use.accept(step);
      } finally {
        waiting.set(null);
      }
    }
  }

  /** Runs work once the background has given up what it was doing. */
  private void alone(Runnable work) {
    interruptions.incrementAndGet();
    working.lock();
    try {
      discardWaiting();
      work.run();
    } finally {
      examinedSnapshot = 0;
      working.unlock();
      interruptions.decrementAndGet();
    }
  }

  private void quietly(Runnable work) {
    try {
      work.run();
    } catch (CancellationException e) {
      LOG.debug("Upkeep of {} gave way", loader.name(), e);
    } catch (RuntimeException | OutOfMemoryError e) {
      failedAt = loader.warehouse().now();
      examinedSnapshot = 0;
      boolean dropped = e instanceof TarnException tarn && tarn.code() == ErrorCode.TABLE_NOT_FOUND;
      if (!dropped && !e.toString().equals(lastFailure)) {
        lastFailure = e.toString();
        LOG.warn("Upkeep of {} failed, and will be tried again", loader.name(), e);
      }
    }
  }
}
