package dev.tarn.lake.write;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.Alterations;
import dev.tarn.core.table.DeleteMode;
import dev.tarn.lake.commit.FileChanges;
import dev.tarn.lake.commit.NewFile;
import dev.tarn.lake.commit.SnapshotCommit;
import dev.tarn.lake.index.Address;
import dev.tarn.lake.log.LogAppender;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.TableState;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that changes one table in this process: the open writer's transaction, and upkeep between
 * transactions.
 *
 * <p>The {@link WriterLock} keeps other writers out, and the mutex orders this process's own
 * threads. Upkeep that moves rows commits only while there is no transaction, so no transaction
 * ever holds a stale position. Readers take neither.
 */
public final class TableEditor {
  /** Starts the keys of the state entries that the store keeps for itself. */
  public static final String OWN_STATE = "tarn.lake.";

  private final TableLoader loader;
  private final WriterLock lock;
  private final ReentrantLock mutex = new ReentrantLock();
  private final IndexKeeper keeper = new IndexKeeper(KeyOwner.ALL);
  private WriterLock.@Nullable Hold writer;
  private @Nullable Transaction transaction;
  private @Nullable LogAppender appender;
  private volatile boolean written;

  public TableEditor(TableLoader loader) {
    this.loader = loader;
    this.lock = new WriterLock(loader.name(), loader.folder());
  }

  /** A commit that is visible, and durable once {@code sync} has run. */
  public record Receipt(long version, Runnable sync) {}

  public TableLoader loader() {
    return loader;
  }

  /** Waits to become the table's writer. */
  public void open() {
    WriterLock.Hold hold = lock.acquire(loader.warehouse().tuning().writerWait());
    run(() -> writer = hold);
    written = true;
  }

  /** Discards uncommitted writes and lets the next writer in. */
  public void close() {
    run(
        () -> {
          try (WriterLock.Hold hold = writer) {
            writer = null;
            rollback();
          }
        });
  }

  /** Discards uncommitted writes. */
  public void rollback() {
    run(
        () -> {
          Transaction open = transaction;
          transaction = null;
          if (open != null) {
            open.rollback();
          }
        });
  }

  /** Whether it falls to this process to checkpoint the log. */
  public boolean isResponsible() {
    return written || lock.isAbandoned();
  }

  public boolean hasWritten() {
    return written;
  }

  public List<Rejection> write(ChangeBatch batch, OnRejection onRejection) {
    return inTransaction(open -> open.write(batch, onRejection));
  }

  public Optional<List<@Nullable Object>> find(List<Object> key) {
    return inTransaction(open -> open.find(key));
  }

  public boolean contains(List<Object> key) {
    return inTransaction(open -> open.addressOf(key) != Address.NONE);
  }

  public void truncate() {
    inTransaction(
        open -> {
          open.truncate();
          return true;
        });
  }

  /** Starts a transaction that tasks can share, and returns the state that they start from. */
  public TableState share() {
    return call(
        () -> {
          if (transaction == null || !transaction.isShared()) {
            // Tasks cannot read the log.
            checkpoint();
          }
          return inTransaction(Transaction::base);
        });
  }

  /** Takes over what tasks have written, one result for each share. */
  public void adopt(List<ShareFiles> shares) {
    inTransaction(
        open -> {
          open.adopt(shares);
          return true;
        });
  }

  /** Drops the index, before rows move in a way that it cannot follow. */
  public void forgetIndex() {
    run(keeper::discard);
  }

  public Receipt commit(Commit commit) {
    return inTransaction(
        open -> {
          Receipt receipt = commit(open, commit);
          transaction = null;
          return receipt;
        });
  }

  private Receipt commit(Transaction open, Commit commit) {
    TableState base = open.base();
    boolean changesState =
        commit.state().entrySet().stream()
            .anyMatch(
                entry -> !entry.getValue().equals(base.state().getOrDefault(entry.getKey(), "")));
    if (!open.changesRows() && !changesState) {
      open.rollback();
      // What the writer found to be done already may be another's commit that is not yet synced.
      return new Receipt(base.version(), () -> syncLog(base));
    }
    if (!open.fitsLog()) {
      return new Receipt(open.commitToFiles(commit).version(), () -> {});
    }
    LogAppender log = appender(base.base().logPath());
    TableState next = open.commitToLog(commit, record -> log.append(base.log(), record));
    return new Receipt(next.version(), () -> log.sync(next.log().length()));
  }

  /** Makes all of a state durable, also the commits that other writers are still waiting on. */
  public static void syncLog(TableState state) {
    if (!state.log().isEmpty()) {
      LogAppender.syncFile(state.base().logPath());
    }
  }

  public void alter(Alteration alteration) {
    run(
        () -> {
          // A refusal should leave the table untouched, its log included.
          Alterations.apply(loader.name(), latest().shape().definition(), alteration);
          Redefinition.run(loader, keeper, checkpoint(), alteration);
        });
  }

  /** The latest state, after taking over any foreign commit. The caller must hold the table. */
  public TableState latest() {
    return call(
        () -> {
          if (transaction != null) {
            return transaction.base();
          }
          Optional<TableState> state = loader.find();
          if (state.isPresent() && !state.get().head().hasForeignCommit()) {
            return state.get();
          }
          keeper.discard();
          Adoption.run(loader, loader.head());
          return loader.latest();
        });
  }

  /** Empties the log, and returns the state after that. The caller must hold the table. */
  @CanIgnoreReturnValue
  public TableState checkpoint() {
    return call(
        () -> {
          if (transaction != null && transaction.changesRows()) {
            throw new IllegalStateException("There are uncommitted writes");
          }
          rollback();
          TableState state = latest();
          if (state.log().isEmpty()) {
            return state;
          }
          Checkpoint.run(loader, keeper, state);
          return loader.latest();
        });
  }

  /**
   * Commits files that hold the same rows as those they replace. The caller must hold the table.
   *
   * @param inputs the replaced files, in the order of the places that the new files' origins name
   */
  public void commitRewrite(
      TableState state,
      FileChanges files,
      DeleteMode mode,
      List<DataEntry> inputs,
      List<NewFile> outputs) {
    TableState next =
        SnapshotCommit.after(loader, state, files).withDeleteMode(mode).asRewriteOf(state.info());
    RowIndex index = keeper.ifBuiltFor(state);
    if (index != null) {
      int[] places = inputs.stream().mapToInt(index::place).toArray();
      index.follow(
          outputs, origin -> Address.of(places[Address.place(origin)], Address.position(origin)));
      inputs.forEach(index::forget);
    }
    keeper.advance(state, next);
  }

  /** Runs work for the open writer, with the process's other threads kept out. */
  public void run(Runnable work) {
    call(
        () -> {
          work.run();
          return true;
        });
  }

  /**
   * Runs work now if the table can be had at once and has no transaction. Returns whether it ran.
   */
  @CanIgnoreReturnValue
  public boolean ifIdle(Runnable work) {
    if (!mutex.tryLock()) {
      return false;
    }
    try {
      return transaction == null && unlessHeldElsewhere(work);
    } finally {
      mutex.unlock();
    }
  }

  /**
   * Runs work that moves no row, even amid a transaction. Returns whether the table could be had.
   */
  @CanIgnoreReturnValue
  public boolean unlessHeldElsewhere(Runnable work) {
    return call(
        () -> {
          try (WriterLock.Hold hold = writer == null ? lock.tryAcquire() : null) {
            if (writer == null && hold == null) {
              return false;
            }
            work.run();
            return true;
          }
        });
  }

  /** The rows with the given keys, if the index is at hand and reflects this state. */
  public Optional<Scan> lookUp(TableState state, Supplier<Optional<Rows>> keys) {
    if (!written || !mutex.tryLock()) {
      return Optional.empty();
    }
    try {
      RowIndex index = transaction == null ? keeper.ifBuiltFor(state) : null;
      return index == null ? Optional.empty() : keys.get().map(rows -> index.scan(state, rows));
    } finally {
      mutex.unlock();
    }
  }

  /** Frees the index and the log's file. */
  public void release() {
    run(
        () -> {
          close();
          keeper.discard();
          closeAppender();
        });
  }

  // A write that has failed halfway cannot be taken back alone.
  @CanIgnoreReturnValue
  private <T> T inTransaction(Function<Transaction, T> work) {
    return call(
        () -> {
          if (writer == null) {
            throw new IllegalStateException("The writer is closed");
          }
          if (transaction == null) {
            boolean unsure = appender != null && appender.hasFailed();
            transaction = new Transaction(loader, keeper, unsure ? checkpoint() : latest());
          }
          boolean done = false;
          try {
            T result = work.apply(transaction);
            done = true;
            return result;
          } finally {
            if (!done) {
              Transaction failed = requireNonNull(transaction);
              transaction = null;
              failed.abandon();
            }
          }
        });
  }

  private LogAppender appender(Path segment) {
    if (appender == null || !appender.path().equals(segment)) {
      closeAppender();
      appender = new LogAppender(segment);
    }
    return appender;
  }

  private void closeAppender() {
    try (LogAppender old = appender) {
      appender = null;
    }
  }

  @CanIgnoreReturnValue
  private <T> T call(Supplier<T> work) {
    mutex.lock();
    try {
      return work.get();
    } finally {
      mutex.unlock();
    }
  }
}
