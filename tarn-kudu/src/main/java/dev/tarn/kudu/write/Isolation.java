package dev.tarn.kudu.write;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Commit;
import dev.tarn.kudu.catalog.Shelf.Slot;
import dev.tarn.kudu.catalog.TableEntry;
import dev.tarn.kudu.catalog.Timeline.Open;
import dev.tarn.kudu.read.Diff;
import dev.tarn.kudu.read.KuduSnapshot;
import dev.tarn.kudu.read.RowChange;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The safeguard of an exclusive table. Before its first row, a writer notes the time in the
 * catalog. Readers read at that time until it commits, and all that came later can be undone.
 */
final class Isolation implements Safeguard.Recovery {
  // Writers on other machines hold no lock of ours, so only their silence shows that they are gone.
  private static final Duration LEASE = Duration.ofMinutes(5);
  private static final Duration RENEWAL = Duration.ofSeconds(20);
  private static final int MAX_UNDO_PASSES = 5;

  private final Slot slot;
  private final String holder;
  private final KuduSnapshot target;
  private final Applier undoer;
  private @Nullable Open open;

  Isolation(Slot slot, String holder, KuduSnapshot target, Sender sender) {
    this.slot = slot;
    this.holder = holder;
    this.target = target;
    this.undoer = new Applier(target, sender, Safeguard.NONE);
  }

  @Override
  public void recover() {
    Open left = target.entry().timeline().open();
    if (left == null) {
      return;
    }
    if (!left.holder().equals(holder) && !isOlder(left, LEASE)) {
      throw new TarnException(
          ErrorCode.TABLE_LOCKED,
          "Table %s is being written from another machine: wait for that to finish, or %d minutes"
              + " if it was stopped",
          target.entry().name(),
          LEASE.toMinutes());
    }
    open = left;
    hold(left.since());
    rollBack();
  }

  @Override
  public void beforeFlush(RowEncoder rows, List<Mutation> mutations) {
    if (open == null) {
      hold(now());
    } else if (isOlder(open, RENEWAL)) {
      hold(open.since());
    }
  }

  @Override
  public void afterFlush(BitSet unapplied) {}

  @Override
  public long commit(Commit commit) {
    long version = now();
    finish(entry -> entry.committed(version, commit));
    return version;
  }

  @Override
  public boolean hasWritten() {
    return open != null;
  }

  @Override
  public void rollBack() {
    if (open == null) {
      return;
    }
    long since = open.since();
    if (!target.remembers(since)) {
      long now = now();
      finish(entry -> entry.afterLoss(now, "lose history"));
      return;
    }
    // Another pass catches a request that was still on its way when its sender ended.
    for (int pass = 0; pass < MAX_UNDO_PASSES; pass++) {
      KuduSnapshot later = target.later();
      if (!undo(later.at(since), later)) {
        finish(entry -> entry.with(entry.timeline().undone(later.now())));
        return;
      }
    }
    throw new TarnException(
        ErrorCode.COMMIT_CONFLICT,
        "Another client keeps writing the Kudu table %s, which only Tarn may write: stop it",
        target.entry().kuduName());
  }

  @Override
  public void release() {}

  private boolean undo(KuduSnapshot earlier, KuduSnapshot later) {
    boolean changed = false;
    try (Diff diff = new Diff(earlier, later)) {
      for (List<RowChange> chunk = diff.next(); !chunk.isEmpty(); chunk = diff.next()) {
        hold(requireNonNull(open).since());
        undoer.restore(chunk);
        changed = true;
      }
    }
    return changed;
  }

  private long now() {
    return target.connection().now(target.table(), slot.read().timeline().horizon() + 1);
  }

  private void hold(long since) {
    Open next = new Open(since, holder, System.currentTimeMillis());
    slot.update(entry -> checked(entry).with(entry.timeline().opened(next)));
    open = next;
  }

  private void finish(UnaryOperator<TableEntry> change) {
    slot.update(entry -> change.apply(checked(entry)));
    open = null;
  }

  private TableEntry checked(TableEntry entry) {
    if (!Objects.equals(entry.timeline().open(), open)) {
      open = null;
      throw new TarnException(
          ErrorCode.COMMIT_CONFLICT,
          "Another writer has taken over %s: run the statement again",
          entry.name());
    }
    return entry;
  }

  private static boolean isOlder(Open writer, Duration age) {
    return System.currentTimeMillis() - writer.renewedAtMillis() > age.toMillis();
  }
}
