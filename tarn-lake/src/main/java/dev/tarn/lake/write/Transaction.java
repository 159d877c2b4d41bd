package dev.tarn.lake.write;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableSchema;
import dev.tarn.lake.commit.DataWriter;
import dev.tarn.lake.commit.FileChanges;
import dev.tarn.lake.commit.NewFile;
import dev.tarn.lake.commit.SnapshotCommit;
import dev.tarn.lake.index.Address;
import dev.tarn.lake.index.KeyIndex;
import dev.tarn.lake.index.Keys;
import dev.tarn.lake.log.LogRecord;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.TableState;
import dev.tarn.lake.state.Tuning;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The writes between two commits. They change the index at once. While they all fit in memory it
 * can be put back; after that, a rollback discards it.
 */
final class Transaction {
  private final TableLoader loader;
  private final IndexKeeper keeper;
  private final TableState base;
  private final @Nullable Appends appends;
  private final List<DataEntry> spilled = new ArrayList<>();
  private final Deque<KeyedBatch> undo = new ArrayDeque<>();
  private final Map<String, RoaringBitmap> removedByShares = new HashMap<>();
  private Staging staging;
  private AddressSet removals = new AddressSet();
  private boolean undoable = true;
  private boolean truncated;
  private boolean shared;

  Transaction(TableLoader loader, IndexKeeper keeper, TableState base) {
    this.loader = loader;
    this.keeper = keeper;
    this.base = base;
    this.appends = base.shape().hasKey() ? null : new Appends(base);
    this.staging = new Staging(base.shape());
  }

  TableState base() {
    return base;
  }

  List<Rejection> write(ChangeBatch batch, OnRejection onRejection) {
    checkNotShared();
    checkColumns(batch);
    int first = staging.rows().size();
    staging.append(batch);
    RowChecks checks = new RowChecks(base, staging, batch, first);
    List<Rejection> rejections;
    if (appends != null) {
      rejections = appends.apply(batch, staging, first, checks, onRejection);
    } else {
      KeyedBatch keyed =
          new KeyedBatch(index().keys(), staging, removals, base.shape().key(), first);
      undo.push(keyed);
      rejections = keyed.apply(batch, checks, onRejection);
    }
    long toFetch = staging.inheriting() == 0 ? 0 : staging.inheriting() * index().fetchedRowBytes();
    if (staging.rows().bytes() + toFetch > loader.warehouse().tuning().spillBytes()) {
      spill();
    }
    return rejections;
  }

  long addressOf(List<Object> key) {
    checkNotShared();
    Rows wanted = Rows.create(base.shape().key());
    if (key.isEmpty() || key.size() != wanted.columns().size()) {
      throw new IllegalArgumentException("A lookup needs a value for each key column");
    }
    IntStream.range(0, key.size()).forEach(i -> wanted.cells().get(i).add(key.get(i)));
    return index().keys().get(Keys.of(wanted, 0), 0);
  }

  Optional<List<@Nullable Object>> find(List<Object> key) {
    long address = addressOf(key);
    if (address == Address.NONE) {
      return Optional.empty();
    }
    List<Column> columns = base.shape().stored();
    long[] sources =
        IntStream.range(0, columns.size()).mapToLong(i -> staging.source(i, address)).toArray();
    OldRows old = fetch(columns, Arrays.stream(sources));
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Cells cell = Cells.create(columns.get(i).type());
      if (sources[i] == Address.NONE) {
        cell.add(columns.get(i).defaultValue());
      } else if (Address.place(sources[i]) == Address.STAGED) {
        cell.add(staging.rows().cells().get(i), Address.position(sources[i]));
      } else {
        old.copy(sources[i], i, cell);
      }
      values.add(cell.get(0));
    }
    return Optional.of(values);
  }

  void truncate() {
    removeSpilled();
    staging = new Staging(base.shape());
    removals = new AddressSet();
    removedByShares.clear();
    truncated = !base.dataFiles().isEmpty() || base.rowCount() > 0;
    giveUpUndo();
    if (appends == null) {
      keeper.clear(base);
    }
  }

  /** Makes this the transaction of one bucket of a log table. */
  void confineTo(int bucket) {
    requireNonNull(appends).confineTo(bucket);
  }

  /** Ends the transaction of one share, whose files now belong to whoever adopts them. */
  ShareFiles handOver(boolean emptied) {
    spill();
    ShareFiles files =
        new ShareFiles(
            base.base().snapshot().snapshotId(),
            emptied,
            spilled.stream().map(DataEntry::file).toList(),
            removedFromFiles(),
            appends == null ? 0 : appends.nextOffset());
    spilled.clear();
    return files;
  }

  void adopt(List<ShareFiles> shares) {
    if (shares.stream().anyMatch(ShareFiles::truncated)) {
      truncate();
    }
    shared = true;
    giveUpUndo();
    keeper.discard();
    for (int number = 0; number < shares.size(); number++) {
      ShareFiles share = shares.get(number);
      spilled.addAll(ShareFiles.entries(base, share.added()));
      share
          .removed()
          .forEach(
              (location, positions) ->
                  removedByShares.merge(location, positions, (a, b) -> RoaringBitmap.or(a, b)));
      if (appends != null) {
        appends.advance(number, share.nextOffset());
      }
    }
    if (!base.log().isEmpty()
        || shares.stream().anyMatch(s -> s.snapshotId() != base.base().snapshot().snapshotId())) {
      throw loader.conflict();
    }
  }

  boolean isShared() {
    return shared;
  }

  boolean changesRows() {
    return truncated
        || !removedByShares.isEmpty()
        || removals.count() > 0
        || !spilled.isEmpty()
        || !staging.live().isEmpty();
  }

  /** Whether the writes, with their absent fields filled in, are small enough for the log. */
  boolean fitsLog() {
    staging.complete(this::fetch);
    Tuning tuning = loader.warehouse().tuning();
    return !truncated
        && spilled.isEmpty()
        && removedByShares.isEmpty()
        && removals.count() + staging.live().cardinality() <= tuning.maxLoggedCommitRows()
        && staging.rows().bytes() <= 256L * tuning.maxLoggedCommitRows()
        && (undoable || removals.count() == 0);
  }

  /** Commits writes that {@link #fitsLog}, by handing a record to {@code append}. */
  TableState commitToLog(Commit commit, Consumer<LogRecord> append) {
    int[] live = staging.live().stream().toArray();
    Rows added = Rows.create(base.shape().stored());
    added.addAll(staging.rows(), live);
    List<Column> key = base.shape().key();
    Rows deletedKeys = Rows.create(key);
    deletedKeys.addAll(staging.rows().project(key), staging.deletes().stream().toArray());
    VersionInfo info =
        new VersionInfo(base.version() + 1, loader.warehouse().now(), commit.operation());
    append.accept(
        new LogRecord(
            info, state(commit), removedFromFiles(), removals.inLog(), added, deletedKeys));
    giveUpUndo();
    if (appends == null && live.length > 0) {
      Keys keys = Keys.of(added.project(key), 0);
      KeyIndex index = index().keys();
      int first = base.log().rows().size();
      for (int i = 0; i < live.length; i++) {
        index.relocate(
            keys.hash(i), Address.of(Address.STAGED, live[i]), Address.of(Address.LOG, first + i));
      }
    }
    TableState next = loader.latest();
    keeper.advance(base, next);
    return next;
  }

  /** Commits a snapshot. The log is checkpointed first, unless its rows are gone anyway. */
  TableState commitToFiles(Commit commit) {
    spill();
    Map<String, RoaringBitmap> deleted = removedFromFiles();
    TableState state = loader.latest();
    // With a shared catalog, the lock does not keep other machines out.
    if (!base.hasSameRows(state)) {
      throw loader.conflict();
    }
    if (!truncated && !state.log().isEmpty()) {
      RoaringBitmap fromLog = removals.inLog();
      for (NewFile file : Checkpoint.run(loader, keeper, state)) {
        deleted.put(file.entry().location(), file.positionsOf(unused -> fromLog));
      }
      state = loader.latest();
    }
    FileChanges files = new FileChanges(state.base().files());
    if (truncated) {
      state.dataFiles().forEach(files::remove);
    }
    spilled.forEach(files::add);
    deleted.forEach(files::delete);
    removedByShares.forEach(files::delete);
    SnapshotCommit snapshot = SnapshotCommit.after(loader, state, files).withState(state(commit));
    // From here on only the commit knows whether a failure frees the files.
    spilled.clear();
    TableState next = snapshot.asVersion(base.version() + 1, commit.operation());
    keeper.advance(state, next);
    return next;
  }

  void rollback() {
    if (undoable) {
      undo.forEach(KeyedBatch::undo);
    } else {
      keeper.discard();
    }
    removeSpilled();
  }

  /** Rolls back after a failure, which may have left the index half changed. */
  void abandon() {
    giveUpUndo();
    rollback();
  }

  private void spill() {
    staging.complete(this::fetch);
    giveUpUndo();
    List<NewFile> written =
        new DataWriter(base.base())
            .writeAll(staging.rows(), staging.live().stream().toArray(), Address.STAGED);
    written.forEach(file -> spilled.add(file.entry()));
    if (appends == null && !written.isEmpty()) {
      index().follow(written, origin -> origin);
    }
    staging.clear();
  }

  private Map<String, String> state(Commit commit) {
    Map<String, String> state = new HashMap<>(commit.state());
    if (appends != null && changesRows()) {
      state.putAll(appends.counters());
    }
    return state;
  }

  private Map<String, RoaringBitmap> removedFromFiles() {
    return removals.count() == 0 ? new HashMap<>() : removals.byLocation(index());
  }

  private OldRows fetch(List<Column> columns, LongStream addresses) {
    return new OldRows(base, index(), columns, addresses);
  }

  private RowIndex index() {
    return keeper.require(base);
  }

  // The index does not know what the tasks wrote.
  private void checkNotShared() {
    if (shared) {
      throw new IllegalStateException("Tasks have written in this transaction");
    }
  }

  private void giveUpUndo() {
    undoable = false;
    undo.clear();
  }

  private void removeSpilled() {
    spilled.forEach(DataEntry::discard);
    spilled.clear();
  }

  private void checkColumns(ChangeBatch batch) {
    Function<TableSchema, List<String>> types =
        schema ->
            schema.columns().stream().map(c -> Names.fold(c.name()) + " " + c.type()).toList();
    TableSchema schema = base.shape().definition().schema();
    if (!batch.schema().equals(schema)
        && !types.apply(batch.schema()).equals(types.apply(schema))) {
      throw new TarnException(
          ErrorCode.COMMIT_CONFLICT,
          "The columns of %s are now %s, and the rows have %s: try again",
          loader.name(),
          types.apply(schema),
          types.apply(batch.schema()));
    }
  }
}
