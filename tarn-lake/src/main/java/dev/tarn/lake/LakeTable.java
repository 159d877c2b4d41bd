package dev.tarn.lake;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.IcebergMetadata;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.catalog.Retention;
import dev.tarn.lake.commit.LogClaim;
import dev.tarn.lake.state.Head;
import dev.tarn.lake.state.History;
import dev.tarn.lake.state.LeasedState;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.TableState;
import dev.tarn.lake.upkeep.Upkeep;
import dev.tarn.lake.write.TableEditor;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;

/**
 * A table of the embedded store. A store has one of these for each, which all its threads share.
 */
final class LakeTable implements Table {
  private final TableLoader loader;
  private final TableEditor editor;
  private final Upkeep upkeep;
  private final Function<Table, Optional<TableWriter>> relay;
  private final History history = new History();

  LakeTable(TableLoader loader, Executor background, Function<Table, Optional<TableWriter>> relay) {
    this.relay = relay;
    this.loader = loader;
    this.editor = new TableEditor(loader);
    this.upkeep = new Upkeep(editor, background);
  }

  @Override
  public TableName name() {
    return loader.name();
  }

  @Override
  public String id() {
    return loader.id();
  }

  @Override
  public TableDefinition definition() {
    Head head = loader.head();
    return (head.hasForeignCommit()
            ? latest().shape()
            : head.shape(head.metadata().currentSchemaId()))
        .definition();
  }

  @Override
  public TableVersion current() {
    return new LakeVersion(editor, history, LeasedState.latest(loader, this::latest));
  }

  @Override
  public Optional<TableVersion> at(long version) {
    try (LeasedState latest = LeasedState.latest(loader, this::latest)) {
      Retention.Lease lease = latest.leaseEarlier(loader, version).orElse(null);
      Optional<TableState> state = Optional.empty();
      try {
        state = lease == null ? state : history.at(latest.state(), version);
        return state.map(
            found ->
                new LakeVersion(editor, history, new LeasedState(found, requireNonNull(lease))));
      } finally {
        if (lease != null && state.isEmpty()) {
          lease.close();
        }
      }
    }
  }

  @Override
  public List<VersionInfo> history() {
    return History.versions(latest());
  }

  @Override
  public TableWriter writer() {
    return relay.apply(this).orElseGet(this::ownWriter);
  }

  private TableWriter ownWriter() {
    beginWriting();
    return new LakeWriter(this, () -> {});
  }

  /** Waits to become the table's writer, which a {@link LakeWriter} then takes over. */
  void beginWriting() {
    editor.open();
    try {
      editor.run(
          () -> {
            loader.unfence();
            loader.folder().prepare();
            loader.fence(LogClaim.take(loader, editor.latest()));
          });
    } catch (RuntimeException e) {
      editor.close();
      throw e;
    }
  }

  @Override
  public Optional<IcebergMetadata> icebergMetadata() {
    return Optional.of(loader.warehouse().describe(loader.head().metadata()));
  }

  @Override
  public void pin(String owner, Set<Long> versions) {
    if (!versions.isEmpty()) {
      // A version that a power cut took back would get other rows under the same number.
      loader.find().ifPresent(TableEditor::syncLog);
    }
    loader.warehouse().catalog().retention().pin(id(), owner, versions);
  }

  TableEditor editor() {
    return editor;
  }

  Upkeep upkeep() {
    return upkeep;
  }

  /** Ends all work on the table, and frees its memory. */
  void release() {
    upkeep.stop();
    editor.release();
  }

  /** Checkpoints before the process exits, and leaves the table to other machines. */
  void finish() {
    loader.unfence();
    upkeep.finish();
    if (loader.warehouse().address().sharedCatalog()
        && loader.isLoaded()
        && editor.isResponsible()) {
      try {
        editor.unlessHeldElsewhere(
            () -> loader.find().ifPresent(state -> LogClaim.release(loader, state)));
      } catch (TarnException e) {
        if (e.code() != ErrorCode.TABLE_NOT_FOUND && loader.warehouse().logPolicy().usesLog()) {
          throw e;
        }
      }
    }
  }

  /** Removes a table that was never created. */
  void discardDraft() {
    release();
    if (!loader.mayBeRegistered()) {
      loader.folder().deleteAll();
    }
  }

  // If the table is busy, or the other engine commits again, readers see its commit a little later.
  private TableState latest() {
    Optional<TableState> state = loader.find();
    if (state.isPresent() && !state.get().head().hasForeignCommit()) {
      return state.get();
    }
    try {
      editor.ifIdle(editor::latest);
    } catch (TarnException e) {
      if (e.code() != ErrorCode.COMMIT_CONFLICT && e.code() != ErrorCode.TABLE_LOCKED) {
        throw e;
      }
    }
    return loader.latest();
  }
}
