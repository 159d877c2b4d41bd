package dev.tarn.engine.dml;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.Cancellation;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The rows of one {@linkplain SharedCommits shared commit}, and what became of each. */
final class CommitGroup {
  /** After this a member waits for the table by itself, where it can be cancelled or time out. */
  private static final long PATIENCE_MILLIS = 200;

  private final List<Member> members = new ArrayList<>();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private boolean sealed;

  // The leader sets these before the group ends, and the others read them after that.
  private final List<Member> written = new ArrayList<>();
  private List<Rejection> rejections = List.of();
  private boolean committed;
  private @Nullable TarnException failure;

  /** One session's statement. */
  interface Member {
    /** Its row as {@link ChangeBatchBuilder#add} takes it, or empty if it has to run alone. */
    Optional<@Nullable Object[]> rowFor(TableSchema schema);
  }

  CommitGroup(Member leader) {
    members.add(leader);
  }

  /** Returns false if it is too late to join. */
  synchronized boolean admit(Member member) {
    return !sealed && members.add(member);
  }

  /** A failure before the commit is the leader's alone, and the others then try for themselves. */
  void write(Table table, Operation operation) {
    // Kudu shows rows before their commit, so a leader's failure would take back what others saw.
    if (table.definition().storage() != Storage.ICEBERG) {
      return;
    }
    try (TableWriter writer = table.writer()) {
      seal();
      try (ChangeBatch batch = batch(writer.definition().schema(), operation)) {
        rejections = writer.write(batch, OnRejection.SKIP);
      }
      Cancellation.check();
      commit(writer, Commit.of(Names.fold(operation.name())));
    }
  }

  /** Wakes the members, whether or not there was a commit. */
  void end() {
    seal();
    ended.complete(true);
  }

  /** Returns whether the group has ended. */
  boolean awaitBriefly() {
    try {
      return ended.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    } catch (TimeoutException | ExecutionException notYet) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Whether a member's row is durable. Fails if it was rejected, or if the commit failed. */
  boolean awaitVerdict(Member member) {
    if (!awaitBriefly() && leave(member)) {
      return false;
    }
    ended.join();
    if (failure != null && written.contains(member)) {
      throw failure;
    }
    int row = committed ? written.indexOf(member) : -1;
    for (Rejection rejection : rejections) {
      if (rejection.row() == row) {
        throw RowLoader.refusal(rejection);
      }
    }
    return row >= 0;
  }

  private ChangeBatch batch(TableSchema schema, Operation operation) {
    ChangeBatchBuilder batch = new ChangeBatchBuilder(schema);
    for (Member member : members) {
      member
          .rowFor(schema)
          .ifPresent(
              row -> {
                batch.add(operation, row);
                written.add(member);
              });
    }
    return batch.build();
  }

  /** Its failure is every member's, since it may have left their rows stored. */
  private void commit(TableWriter writer, Commit commit) {
    try {
      // Cancelling the leader must not fail the others.
      var unused = Cancellation.watch(() -> false, () -> writer.commitAndClose(commit));
      committed = true;
    } catch (RuntimeException | Error e) {
      failure = TarnException.from(e);
      throw e;
    }
  }

  private synchronized void seal() {
    sealed = true;
  }

  private synchronized boolean leave(Member member) {
    return !sealed && members.remove(member);
  }
}
