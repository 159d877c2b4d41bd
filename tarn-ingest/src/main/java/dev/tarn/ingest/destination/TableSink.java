package dev.tarn.ingest.destination;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.ingest.changelog.Action;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.changelog.SourceTable;
import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Holds one table's writer for a run, and feeds it batches. */
final class TableSink implements AutoCloseable {
  private static final int MAX_BATCH_BYTES = 16 << 20;

  private final Table table;
  private final TableWriter writer;
  private final IngestOptions options;
  private final Notices notices;
  private final WriteQueue queue;
  private final RecordErrors errors;
  private final Map<String, String> state;
  private final Map<String, String> uncommittedState = new HashMap<>();
  private final Queue<RowPlaces> sparePlaces = new ConcurrentLinkedQueue<>();
  private final Set<SourceTable> sources = new LinkedHashSet<>();
  private final AtomicLong written = new AtomicLong();
  private final AtomicLong deleted = new AtomicLong();
  private BatchBuilder batch;
  private RowAssembler rows;
  private RowPlaces places = new RowPlaces();
  private @Nullable SourceTable lastSource;
  private long truncates;
  private boolean uncommitted;

  TableSink(
      Table table, IngestOptions options, Notices notices, WriteQueue queue, RecordErrors errors) {
    this.table = table;
    this.options = options;
    this.notices = notices;
    this.queue = queue;
    this.errors = errors;
    this.writer = table.writer();
    // Read only now, when no other run can move the table's positions.
    this.state = new HashMap<>(Targets.state(table));
    this.batch = new BatchBuilder(name(), schema(), options, notices);
    this.rows = new RowAssembler(name(), schema(), batch, options, notices, this::storedRow);
  }

  TableName name() {
    return table.name();
  }

  TableSchema schema() {
    return writer.definition().schema();
  }

  @Nullable String state(String key) {
    return state.get(key);
  }

  /** Sets an entry that the next commit stores. */
  void setState(String key, String value) {
    if (!value.equals(state.put(key, value))) {
      uncommittedState.put(key, value);
    }
  }

  void add(Change change, Pass pass) {
    if (change.action() == Action.TRUNCATE) {
      truncate(change.table());
      return;
    }
    noteSource(change.table());
    boolean full = batch.rowCount() >= options.batchRows() || places.textBytes() >= MAX_BATCH_BYTES;
    if (full && !change.followsItsDelete()) {
      flush();
    }
    for (int added = rows.add(change, pass.origin()); added > 0; added--) {
      places.add(pass);
    }
  }

  /** Starts to write the rows so far. Under the stop policy, it also waits for the verdict. */
  void flush() {
    if (batch.rowCount() == 0) {
      return;
    }
    ChangeBatch changes = batch.take();
    RowPlaces origins = places;
    places = Objects.requireNonNullElseGet(sparePlaces.poll(), RowPlaces::new);
    uncommitted = true;
    Runnable release =
        () -> {
          changes.close();
          origins.clear();
          sparePlaces.add(origins);
        };
    if (options.onRecordError() != IngestOptions.OnRecordError.STOP) {
      queue.submit(name(), () -> write(changes, origins, OnRejection.SKIP), release);
      return;
    }
    try {
      queue.await();
      write(changes, origins, OnRejection.STOP);
    } finally {
      release.run();
    }
  }

  /** Starts a commit of all that was added, if there is anything. */
  void commit() {
    flush();
    if (uncommitted || !uncommittedState.isEmpty()) {
      Commit commit = new Commit("ingest", Map.copyOf(uncommittedState));
      uncommittedState.clear();
      uncommitted = false;
      queue.submit(
          name(),
          () -> {
            errors.flush();
            writer.commit(commit);
          },
          () -> {});
    }
  }

  /** There must be nothing uncommitted. */
  void alter(List<Alteration> alterations) {
    alterations.forEach(writer::alter);
    batch.close();
    batch = new BatchBuilder(name(), schema(), options, notices);
    rows = new RowAssembler(name(), schema(), batch, options, notices, this::storedRow);
  }

  TableTotals totals() {
    return new TableTotals(name(), written.get(), deleted.get(), truncates);
  }

  @Override
  public void close() {
    batch.close();
    writer.close();
  }

  private void write(ChangeBatch changes, RowPlaces origins, OnRejection onRejection) {
    List<Rejection> rejections = writer.write(changes, onRejection);
    int end =
        onRejection == OnRejection.STOP && !rejections.isEmpty()
            ? rejections.get(0).row()
            : changes.rowCount();
    BitSet rejected = new BitSet();
    rejections.forEach(rejection -> rejected.set(rejection.row()));
    int deletes = 0;
    int writes = 0;
    for (int row = rejected.nextClearBit(0); row < end; row = rejected.nextClearBit(row + 1)) {
      Operation operation = changes.operation(row);
      writes += operation.usesOnlyKey() ? 0 : 1;
      deletes += operation.usesOnlyKey() && operation != Operation.MOVE_FROM ? 1 : 0;
    }
    written.addAndGet(writes);
    deleted.addAndGet(deletes);
    for (Rejection rejection : rejections) {
      // Both rows of a move may be rejected, and the second is the one with the values.
      if (changes.operation(rejection.row()) != Operation.MOVE_FROM
          || !rejected.get(rejection.row() + 1)) {
        report(rejection, origins.place(rejection.row()));
      }
    }
  }

  private void report(Rejection rejection, RecordPlace place) {
    if (rejection.code() == ErrorCode.KEY_NOT_FOUND
        && place.origin().changeLog() != ChangeLogFormat.NONE) {
      errors.add(
          name(),
          place,
          rejection.code(),
          rejection.message()
              + ". The log gives only part of this row, so the rest is lost: load a snapshot of it");
    } else {
      errors.add(name(), place, rejection.code(), rejection.message());
    }
  }

  private void truncate(@Nullable SourceTable source) {
    if (source != null && sources.stream().anyMatch(other -> !other.equals(source))) {
      throw new RecordException(
          ErrorCode.UNSUPPORTED_OPERATION,
          "The log empties %s, but %s also has rows of %s: pick one source table with --include, or leave out --table",
          source,
          name(),
          sources.stream().filter(other -> !other.equals(source)).findFirst().orElseThrow());
    }
    flush();
    uncommitted = true;
    truncates++;
    queue.submit(name(), writer::truncate, () -> {});
  }

  @SuppressWarnings("ReferenceEquality") // A decoder keeps the object while the name stays.
  private void noteSource(@Nullable SourceTable source) {
    if (source != null && source != lastSource) {
      lastSource = source;
      if (sources.add(source) && sources.size() == 2) {
        notices.say(
            "Rows of "
                + sources.stream().map(SourceTable::toString).collect(joining(" and "))
                + " all go to "
                + name()
                + "; --include picks source tables.");
      }
    }
  }

  private Optional<List<@Nullable Object>> storedRow(List<Object> key) {
    flush();
    queue.await();
    return writer.find(key);
  }
}
