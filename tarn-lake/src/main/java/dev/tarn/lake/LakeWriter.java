package dev.tarn.lake;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.share.SharedWriter;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.lake.share.LakeSharing;
import dev.tarn.lake.upkeep.Upkeep;
import dev.tarn.lake.write.TableEditor;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One turn as a table's writer. For a table that is not in the catalog yet, it also creates it. */
final class LakeWriter implements TableWriter, SharedWriter.Source {
  private final LakeTable table;
  private final TableEditor editor;
  private final Upkeep upkeep;
  private final Runnable register;
  private boolean closed;
  private boolean failed;

  /** Takes over an editor that has been opened. */
  LakeWriter(LakeTable table, Runnable register) {
    this.table = table;
    this.editor = table.editor();
    this.upkeep = table.upkeep();
    this.register = register;
  }

  @Override
  public TableDefinition definition() {
    checkOpen();
    return editor.latest().shape().definition();
  }

  @Override
  public List<Rejection> write(ChangeBatch batch, OnRejection onRejection) {
    return guarded(() -> editor.write(batch, onRejection));
  }

  @Override
  public Optional<List<@Nullable Object>> find(List<Object> key) {
    return guarded(() -> editor.find(key));
  }

  @Override
  public boolean contains(List<Object> key) {
    return guarded(() -> editor.contains(key));
  }

  @Override
  public void truncate() {
    guarded(
        () -> {
          editor.truncate();
          return true;
        });
  }

  @Override
  public long commit(Commit commit) {
    TableEditor.Receipt receipt = guarded(() -> editor.commit(commit));
    receipt.sync().run();
    if (!editor.loader().isRegistered()) {
      register.run();
    }
    upkeep.poke();
    return receipt.version();
  }

  @Override
  public long commitAndClose(Commit commit) {
    if (!editor.loader().isRegistered()) {
      return TableWriter.super.commitAndClose(commit);
    }
    TableEditor.Receipt receipt = guarded(() -> editor.commit(commit));
    close();
    receipt.sync().run();
    return receipt.version();
  }

  @Override
  public void alter(Alteration alteration) {
    checkOpen();
    editor.alter(alteration);
  }

  @Override
  public void maintain(Maintenance maintenance) {
    checkOpen();
    upkeep.run(maintenance);
  }

  @Override
  public Optional<SharedWriter> shared() {
    checkOpen();
    return Optional.ofNullable(editor.loader().warehouse().cluster())
        .map(cluster -> new LakeSharing(editor, cluster));
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    if (!editor.loader().isRegistered()) {
      table.discardDraft();
      return;
    }
    try {
      editor.rollback();
      upkeep.poke();
    } finally {
      editor.loader().unfence();
      editor.close();
    }
  }

  // A failure discards the transaction. Going on would commit the later writes without the earlier.
  private <T> T guarded(Supplier<T> work) {
    checkOpen();
    failed = true;
    T result = work.get();
    failed = false;
    return result;
  }

  private void checkOpen() {
    if (closed || failed) {
      throw new IllegalStateException(
          "The writer of "
              + table.name()
              + (closed ? " is closed" : " has failed, and must be closed"));
    }
  }
}
