package dev.tarn.kudu.write;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Commit;
import dev.tarn.core.table.Column;
import dev.tarn.kudu.catalog.Shelf.Slot;
import dev.tarn.kudu.catalog.TableEntry;
import dev.tarn.kudu.read.KuduSnapshot;
import dev.tarn.kudu.read.RowChange;
import dev.tarn.kudu.value.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The safeguard of a table that others write too. It journals the keys that it sends, and takes
 * back those alone, from Kudu's own history.
 */
final class Journaling implements Safeguard.Recovery {
  private static final long BYTES_PER_PASS = 8 << 20;

  private final Slot slot;
  private final Path path;
  private final KuduSnapshot target;
  private final Applier undoer;
  private @Nullable Journal journal;
  private long since;
  private long sinceNanos;

  /** What the journal says of one key. */
  private static final class Touch {
    private final BitSet columnIds = new BitSet();
    private boolean applied;
    private boolean strict;
    private boolean whole;
    private long until;
  }

  Journaling(Slot slot, Path path, KuduSnapshot target, Sender sender) {
    this.slot = slot;
    this.path = path;
    this.target = target;
    this.undoer = new Applier(target, sender, Safeguard.NONE);
  }

  /**
   * Leaves the keys whose changes a replay would only repeat, since undoing them could cost another
   * client's change and gains nothing.
   */
  @Override
  public void recover() {
    if (!Files.exists(path)) {
      return;
    }
    Optional<Journal.Header> left = onFile(() -> Journal.header(path));
    left.filter(header -> header.kuduId().equals(target.table().getTableId()))
        .filter(header -> header.base() == target.entry().timeline().latest())
        .ifPresent(header -> undo(header.since(), touch -> touch.strict));
    discard();
  }

  @Override
  public void beforeFlush(RowEncoder rows, List<Mutation> mutations) {
    Journal open = journal == null ? start() : journal;
    BitSet strict = new BitSet();
    BitSet whole = new BitSet();
    List<Key> keys = new ArrayList<>(mutations.size());
    for (Mutation mutation : mutations) {
      Operation sent = mutation.sent();
      strict.set(keys.size(), sent != Operation.UPSERT && sent != Operation.DELETE_IF_PRESENT);
      whole.set(keys.size(), sent != Operation.UPSERT && sent != Operation.UPDATE);
      keys.add(mutation.key());
    }
    BitSet columnIds = new BitSet();
    List<Column> columns = target.mapping().schema().columns();
    for (int i = 0; i < columns.size(); i++) {
      int column = i;
      columnIds.set(
          columns.get(i).id(),
          mutations.stream()
              .anyMatch(m -> !m.sent().usesOnlyKey() && !rows.isAbsent(column, m.row())));
    }
    Duration window =
        target.connection().settings().operationTimeout().plusNanos(System.nanoTime() - sinceNanos);
    long until = since + window.plusSeconds(1).toNanos() / 1_000;
    write(() -> open.intend(new Journal.Intent(until, columnIds, strict, whole, keys)));
  }

  @Override
  public void afterFlush(BitSet unapplied) {
    write(() -> requireNonNull(journal).conclude(unapplied));
  }

  @Override
  public long commit(Commit commit) {
    TableEntry committed =
        slot.update(
            entry ->
                entry.committed(
                    target.connection().afterOwnWrites(entry.timeline().horizon() + 1), commit));
    discard();
    return committed.timeline().latest();
  }

  @Override
  public boolean hasWritten() {
    return journal != null;
  }

  @Override
  public void rollBack() {
    if (journal != null) {
      undo(since, touch -> true);
      discard();
    }
  }

  @Override
  public void release() {
    Journal open = journal;
    journal = null;
    if (open != null) {
      write(open::close);
    }
  }

  private Journal start() {
    sinceNanos = System.nanoTime();
    since = target.later().now();
    Journal.Header header =
        new Journal.Header(target.table().getTableId(), slot.read().timeline().latest(), since);
    Journal started = onFile(() -> new Journal(path, header));
    journal = started;
    return started;
  }

  private void discard() {
    release();
    onFile(() -> Files.deleteIfExists(path));
  }

  private void undo(long start, Predicate<Touch> wanted) {
    try {
      undoInPasses(start, wanted);
    } catch (TarnException e) {
      throw new TarnException(
          ErrorCode.COMMIT_UNKNOWN,
          e,
          "Uncommitted changes to %s could not be taken back (%s). AT (VERSION => %d) reads the rows"
              + " from before them. The next write tries again, unless %s is deleted",
          target.entry().name(),
          e.getMessage(),
          start,
          path);
    }
  }

  /** A long journal is read several times, each for a share of the keys. */
  private void undoInPasses(long start, Predicate<Touch> wanted) {
    if (!target.remembers(start)) {
      return;
    }
    int passes = (int) (onFile(() -> Files.size(path)) / BYTES_PER_PASS + 1);
    for (int pass = 0; pass < passes; pass++) {
      Map<Key, Touch> touches = touches(pass, passes);
      touches.values().removeIf(touch -> !touch.applied || !wanted.test(touch));
      KuduSnapshot now = target.later();
      long until =
          touches.values().stream().mapToLong(touch -> touch.until).max().orElse(now.now());
      if (until < now.now()) {
        // Whoever changed a row after the writer had ended did so on top of it.
        Undo.differences(touches.keySet(), now.at(until), now)
            .forEach(change -> touches.remove(change.key()));
      }
      undoer.restore(
          Undo.differences(touches.keySet(), now.at(start), now).stream()
              .map(change -> ownPart(change, requireNonNull(touches.get(change.key()))))
              .filter(change -> !Objects.equals(change.before(), change.after()))
              .toList());
    }
  }

  private Map<Key, Touch> touches(int pass, int passes) {
    Map<Key, Touch> touches = new HashMap<>();
    write(
        () ->
            Journal.replay(
                path,
                (intent, unapplied) -> {
                  for (int i = 0; i < intent.keys().size(); i++) {
                    Key key = intent.keys().get(i);
                    if (Math.floorMod(key.hashCode(), passes) == pass) {
                      Touch touch = touches.computeIfAbsent(key, unused -> new Touch());
                      touch.strict |= intent.strict().get(i);
                      if (!unapplied.get(i)) {
                        touch.applied = true;
                        touch.whole |= intent.whole().get(i);
                        touch.columnIds.or(intent.columnIds());
                        touch.until = intent.until();
                      }
                    }
                  }
                }));
    return touches;
  }

  /** Leaves what others did to the same row: their columns, or their delete. */
  private RowChange ownPart(RowChange change, Touch touch) {
    List<@Nullable Object> before = change.before();
    List<@Nullable Object> after = change.after();
    if (touch.whole || before == null) {
      return change;
    }
    if (after == null) {
      return new RowChange(change.key(), null, null);
    }
    List<Column> columns = target.mapping().schema().columns();
    List<@Nullable Object> wanted = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      wanted.add((touch.columnIds.get(columns.get(i).id()) ? before : after).get(i));
    }
    return new RowChange(change.key(), wanted, after);
  }

  private interface FileCall<T> {
    T call() throws IOException;
  }

  private interface FileStep {
    void run() throws IOException;
  }

  private static void write(FileStep step) {
    onFile(
        () -> {
          step.run();
          return true;
        });
  }

  @CanIgnoreReturnValue
  private static <T> T onFile(FileCall<T> call) {
    try {
      return call.call();
    } catch (IOException e) {
      throw TarnException.from(e);
    }
  }
}
