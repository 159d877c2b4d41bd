package dev.tarn.ingest.destination;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.changelog.Action;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.changelog.SourceTable;
import dev.tarn.ingest.record.RecordException;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Feeds one table batches, for as long as it holds the table's writer. */
final class TableSink implements RowAssembler.StoredRows, AutoCloseable {
  private final TableName name;
  private final Table table;
  private final Run run;
  private final WriteQueue queue;
  private final TableState state;
  private final Set<SourceTable> sources = new LinkedHashSet<>();
  private TableDefinition definition;
  private BatchSource batches;
  private @Nullable SourceTable lastSource;
  private boolean held;
  private boolean uncommitted;

  // The queue's tasks for this table take turns with these.
  private volatile @Nullable TableWriter writer;
  private volatile TableTotals pending;
  private volatile TableTotals totals;

  TableSink(TableName name, Table table, Run run, WriteQueue queue) {
    this.name = name;
    this.table = table;
    this.run = run;
    this.queue = queue;
    this.state = new TableState(name);
    this.pending = TableTotals.none(name);
    this.totals = pending;
    this.definition = table.definition();
    this.batches = new BatchSource(name, definition, run.options(), run.notices(), this);
  }

  TableName name() {
    return name;
  }

  TableDefinition definition() {
    return definition;
  }

  boolean isHeld() {
    return held;
  }

  /** Becomes the table's writer, and catches up with what others did to it meanwhile. */
  void hold() {
    if (run.targets().table(name).filter(now -> now.id().equals(table.id())).isEmpty()) {
      throw new TarnException(
          ErrorCode.TABLE_NOT_FOUND,
          "%s was dropped while this run was feeding it: run again to fill it from the start",
          name);
    }
    writer = run.options().client().writerOf(table);
    held = true;
    pending = TableTotals.none(name);
    // Read only now, when no other run can move the table's positions.
    state.reload(table.state());
    followDefinition();
  }

  /** Starts to close the writer, after any commit that is under way. */
  void release() {
    if (held) {
      held = false;
      uncommitted = false;
      batches.reset();
      queue.submit(name, this::closeWriter, () -> {});
    }
  }

  TableState state() {
    return state;
  }

  /** Sets an entry that the next commit stores. */
  void setState(String key, String value) {
    state.set(key, value);
  }

  void add(Change change, Pass pass) {
    if (change.action() == Action.TRUNCATE) {
      truncate(change.table());
      return;
    }
    noteSource(change.table());
    if (batches.isFullFor(change)) {
      flush();
    }
    batches.add(change, pass);
  }

  /** Starts to write the rows so far. Under the stop policy, it also waits for the verdict. */
  void flush() {
    if (run.stopsAtErrors() && !batches.isEmpty()) {
      flushHere();
    } else if (!batches.isEmpty()) {
      BatchSource.Filled filled = batches.take();
      uncommitted = true;
      queue.submit(name, () -> write(filled, OnRejection.SKIP), filled::close);
    }
  }

  /** Starts a commit of all that was added, if there is anything. */
  void commit() {
    flush();
    if (uncommitted || state.hasChanged()) {
      Commit commit = new Commit("ingest", state.take());
      uncommitted = false;
      queue.submit(name, () -> finish(() -> writer().commit(commit)), () -> {});
    }
  }

  /**
   * Commits and lets go. Even an empty commit waits for the disk, since what it found to be there
   * already may be another writer's commit that is not yet durable.
   *
   * @param here whether to do it on this thread, which spares the next writer a hand-over
   */
  void commitAndRelease(boolean here) {
    if (here) {
      flushHere();
    } else {
      flush();
    }
    Commit commit = new Commit("ingest", state.take());
    held = false;
    uncommitted = false;
    Runnable last =
        () -> {
          finish(() -> writer().commitAndClose(commit));
          writer = null;
        };
    if (here) {
      last.run();
    } else {
      queue.submit(name, last, () -> {});
    }
    batches.reset();
  }

  /** There must be nothing uncommitted. */
  void alter(List<Alteration> alterations) {
    alterations.forEach(writer()::alter);
    followDefinition();
  }

  /** The writer, for the calling thread, with all that was added written to it. */
  TableWriter idleWriter() {
    flush();
    queue.await();
    return writer();
  }

  /** Counts what was done with the {@linkplain #idleWriter writer} itself. */
  void count(long written, long deleted, long truncates) {
    uncommitted = true;
    pending = pending.plus(written, deleted, truncates);
  }

  /** What is committed. */
  TableTotals totals() {
    return totals;
  }

  @Override
  public Optional<List<@Nullable Object>> find(List<Object> key) {
    return idleWriter().find(key);
  }

  @Override
  public boolean contains(List<Object> key) {
    return idleWriter().contains(key);
  }

  @Override
  public void close() {
    batches.close();
    closeWriter();
  }

  private void flushHere() {
    queue.await();
    if (!batches.isEmpty()) {
      uncommitted = true;
      try (BatchSource.Filled filled = batches.take()) {
        write(filled, run.stopsAtErrors() ? OnRejection.STOP : OnRejection.SKIP);
      }
    }
  }

  private TableWriter writer() {
    return requireNonNull(writer);
  }

  private void closeWriter() {
    try (TableWriter open = writer) {
      writer = null;
    }
  }

  private void followDefinition() {
    if (!writer().definition().equals(definition)) {
      definition = writer().definition();
      batches.close();
      batches = new BatchSource(name, definition, run.options(), run.notices(), this);
    }
  }

  private void finish(Runnable commit) {
    run.errors().flush();
    commit.run();
    totals = totals.plus(pending.written(), pending.deleted(), pending.truncates());
    if (pending.changes() > 0) {
      run.meter().tally().committed(pending.changes());
    }
    pending = TableTotals.none(name);
  }

  private void write(BatchSource.Filled filled, OnRejection onRejection) {
    ChangeBatch changes = filled.changes();
    List<Rejection> rejections = writer().write(changes, onRejection);
    int end =
        onRejection == OnRejection.STOP && !rejections.isEmpty()
            ? rejections.get(0).row()
            : changes.rowCount();
    BitSet rejected = new BitSet();
    for (Rejection rejection : rejections) {
      boolean move = changes.operation(rejection.row()) == Operation.MOVE_FROM;
      rejected.set(rejection.row(), rejection.row() + (move ? 2 : 1));
    }
    int deletes = 0;
    int writes = 0;
    for (int row = rejected.nextClearBit(0); row < end; row = rejected.nextClearBit(row + 1)) {
      Operation operation = changes.operation(row);
      writes += operation.usesOnlyKey() ? 0 : 1;
      deletes += operation.usesOnlyKey() && operation != Operation.MOVE_FROM ? 1 : 0;
    }
    pending = pending.plus(writes, deletes, 0);
    for (Rejection rejection : rejections) {
      run.errors()
          .add(
              name,
              filled.places().place(rejection.row()),
              rejection.code(),
              RowDecoder.reason(rejection, run.options()));
    }
  }

  private void truncate(@Nullable SourceTable source) {
    if (source != null && sources.stream().anyMatch(other -> !other.equals(source))) {
      throw new RecordException(
          ErrorCode.UNSUPPORTED_OPERATION,
          "The log empties %s, but %s also has rows of %s: pick one source table with --include, or leave out --table",
          source,
          name,
          sources.stream().filter(other -> !other.equals(source)).findFirst().orElseThrow());
    }
    flush();
    uncommitted = true;
    queue.submit(
        name,
        () -> {
          writer().truncate();
          pending = pending.plus(0, 0, 1);
        },
        () -> {});
  }

  @SuppressWarnings("ReferenceEquality") // A decoder keeps the object while the name stays.
  private void noteSource(@Nullable SourceTable source) {
    if (source != null && source != lastSource) {
      lastSource = source;
      if (sources.add(source) && sources.size() == 2) {
        run.notices()
            .say(
                "Rows of "
                    + sources.stream().map(SourceTable::toString).collect(joining(" and "))
                    + " all go to "
                    + name
                    + "; --include picks source tables.");
      }
    }
  }
}
