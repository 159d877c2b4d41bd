package dev.tarn.kudu.write;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.kudu.read.KuduSnapshot;
import dev.tarn.kudu.read.Lookup;
import dev.tarn.kudu.read.RowChange;
import dev.tarn.kudu.schema.Mapping;
import dev.tarn.kudu.value.Key;
import dev.tarn.kudu.write.Sender.Verdicts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies change batches to Kudu, with the meaning that {@link TableWriter#write} gives them. */
final class Applier {
  private static final int MAX_FLUSH_BYTES = 8 << 20;

  private final KuduSnapshot target;
  private final Sender sender;
  private final Safeguard safeguard;

  Applier(KuduSnapshot target, Sender sender, Safeguard safeguard) {
    this.target = target;
    this.sender = sender;
    this.safeguard = safeguard;
  }

  List<Rejection> apply(ChangeBatch batch, OnRejection onRejection) {
    return new Run(new RowEncoder(target, batch), onRejection).all();
  }

  Optional<List<@Nullable Object>> find(Key key) {
    return Optional.ofNullable(Lookup.rows(target.later(), Set.of(key)).get(key));
  }

  /** Turns each key's later row back into its earlier one. */
  void restore(List<RowChange> changes) {
    List<Mapping.Place> places = target.mapping().places();
    ChangeBatchBuilder rows = new ChangeBatchBuilder(target.mapping().schema());
    for (RowChange change : changes) {
      List<@Nullable Object> before = change.before();
      List<@Nullable Object> after = change.after();
      if (before == null) {
        rows.add(Operation.DELETE_IF_PRESENT, requireNonNull(after).toArray());
        continue;
      }
      @Nullable Object[] cells = before.toArray();
      boolean updates = after != null;
      for (int i = 0; i < cells.length && after != null; i++) {
        if (!places.get(i).inKey() && Objects.equals(cells[i], after.get(i))) {
          cells[i] = ChangeBatchBuilder.ABSENT;
        } else if (places.get(i).stored().isImmutable()) {
          updates = false;
        }
      }
      if (updates) {
        rows.add(Operation.UPDATE, cells);
      } else {
        if (after != null) {
          rows.add(Operation.DELETE_IF_PRESENT, before.toArray());
        }
        rows.add(Operation.UPSERT, before.toArray());
      }
    }
    try (ChangeBatch batch = rows.build()) {
      for (Rejection refused :
          new Applier(target, sender, Safeguard.NONE).apply(batch, OnRejection.SKIP)) {
        // In these two cases another client has removed the row or its range, and that stands.
        if (refused.code() != ErrorCode.KEY_NOT_FOUND
            && refused.code() != ErrorCode.NO_RANGE_PARTITION) {
          throw new TarnException(refused.code(), "%s", refused.message());
        }
      }
    }
  }

  /** The way through one batch. It encodes the next flush while Kudu applies the last. */
  private final class Run {
    private final RowEncoder rows;
    private final boolean stops;
    private final List<Rejection> rejections = new ArrayList<>();
    private List<Mutation> pending = new ArrayList<>();
    private int pendingBytes;
    private List<Mutation> sent = List.of();
    private @Nullable CompletableFuture<Verdicts> awaited;
    private boolean stoppedByKudu;

    Run(RowEncoder rows, OnRejection onRejection) {
      this.rows = rows;
      this.stops = onRejection == OnRejection.STOP;
    }

    List<Rejection> all() {
      try {
        for (int row = 0; row < rows.batch().rowCount() && !isStopped(); row++) {
          try {
            if (rows.batch().operation(row) == Operation.MOVE_FROM) {
              move(row++);
            } else {
              add(rows.encode(row));
            }
          } catch (RowEncoder.Refused refused) {
            rejections.add(refused.rejection());
          }
        }
        flush();
      } finally {
        // Nothing may be on its way when a failure makes the writer take its rows back.
        settle();
      }
      rejections.sort(Comparator.comparingInt(Rejection::row));
      return isStopped() ? rejections.subList(0, 1) : rejections;
    }

    private boolean isStopped() {
      return stops && !rejections.isEmpty();
    }

    private void add(Mutation mutation) {
      if (rows.setsNothing(mutation)) {
        flush();
        if (!isStopped() && find(mutation.key()).isEmpty()) {
          rejections.add(rows.rejections().missing(mutation));
        }
        return;
      }
      pending.add(mutation);
      pendingBytes += mutation.bytes();
      if (pending.size() >= target.connection().settings().bufferRows()
          || pendingBytes >= MAX_FLUSH_BYTES) {
        send();
      }
    }

    private void flush() {
      send();
      settle();
    }

    private void send() {
      List<Mutation> next = pending;
      pending = new ArrayList<>();
      pendingBytes = 0;
      settle();
      if (!next.isEmpty() && !stoppedByKudu) {
        safeguard.beforeFlush(rows, next);
        sent = next;
        awaited =
            CompletableFuture.supplyAsync(
                () -> sender.flush(rows, next), target.connection().threads());
      }
    }

    private void settle() {
      CompletableFuture<Verdicts> flush = awaited;
      if (flush == null) {
        return;
      }
      awaited = null;
      Verdicts verdicts;
      try {
        verdicts = flush.join();
      } catch (CompletionException e) {
        throw TarnException.from(e);
      }
      safeguard.afterFlush(verdicts.unapplied());
      rejections.addAll(verdicts.rejections());
      if (stops && !verdicts.rejections().isEmpty()) {
        stoppedByKudu = true;
        takeBackAfter(verdicts.rejections().get(0).row(), verdicts);
      }
    }

    /**
     * Kudu goes on past a rejected row. The keys that it went on to are written again without it.
     */
    private void takeBackAfter(int rejected, Verdicts verdicts) {
      List<Mutation> applied =
          IntStream.range(0, sent.size())
              .filter(i -> !verdicts.unapplied().get(i))
              .mapToObj(sent::get)
              .toList();
      Set<Key> keys = new HashSet<>();
      applied.stream().filter(m -> m.row() > rejected).forEach(m -> keys.add(m.key()));
      if (keys.isEmpty()) {
        return;
      }
      KuduSnapshot now = target.later();
      restore(Undo.differences(keys, now.atTimestamp(verdicts.timestamp()), now));
      List<Mutation> again = new ArrayList<>();
      for (Mutation mutation : applied) {
        if (mutation.row() < rejected && keys.contains(mutation.key())) {
          again.add(encodeAgain(mutation.row()));
        }
      }
      if (!again.isEmpty()) {
        sender.flush(rows, again);
      }
    }

    private Mutation encodeAgain(int row) {
      try {
        return rows.encode(row);
      } catch (RowEncoder.Refused e) {
        throw new IllegalStateException("The row was encoded before", e);
      }
    }

    /** The new row is written first, since only it can be refused. */
    private void move(int from) throws RowEncoder.Refused {
      flush();
      if (isStopped()) {
        return;
      }
      int to = from + 1;
      boolean needsOld = rows.batch().operation(to) == Operation.UPDATE;
      Mutation removal = rows.encode(from);
      List<@Nullable Object> old = find(removal.key()).orElse(null);
      if (old == null && needsOld) {
        rejections.add(rows.rejections().missing(removal));
        return;
      }
      @Nullable Object[] cells = new Object[target.mapping().places().size()];
      for (int i = 0; i < cells.length; i++) {
        cells[i] =
            !rows.isAbsent(i, to)
                ? rows.value(i, to)
                : old == null ? ChangeBatchBuilder.ABSENT : old.get(i);
      }
      boolean stays = old != null && target.mapping().keyOf(i -> cells[i]).equals(removal.key());
      for (int i = 0; i < cells.length && stays; i++) {
        if (rows.isAbsent(i, to) && !target.mapping().places().get(i).inKey()) {
          cells[i] = ChangeBatchBuilder.ABSENT;
        }
      }
      Operation operation = needsOld && !stays ? Operation.INSERT : Operation.UPSERT;
      try (ChangeBatch arrival =
          new ChangeBatchBuilder(target.mapping().schema()).add(operation, cells).build()) {
        for (Rejection refused : apply(arrival, OnRejection.SKIP)) {
          rejections.add(new Rejection(from, refused.code(), refused.message()));
          return;
        }
      }
      if (old != null && !stays) {
        add(removal);
      }
    }
  }
}
