package dev.tarn.embedded.relay;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A writer that the server holds for this process. If either dies, what is uncommitted is lost. */
final class RelayedWriter implements TableWriter {
  private final Link link;
  private final TableName table;
  private volatile @Nullable TableDefinition definition;
  private boolean closed;

  RelayedWriter(Link link, TableName table) {
    this.link = link;
    this.table = table;
  }

  @Override
  public TableDefinition definition() {
    TableDefinition known = definition;
    if (known == null) {
      known = Codec.cast(call(Call.DEFINITION, null));
      definition = known;
    }
    return known;
  }

  @Override
  public List<Rejection> write(ChangeBatch batch, OnRejection onRejection) {
    return Codec.cast(
        call(onRejection == OnRejection.SKIP ? Call.WRITE_SKIPPING : Call.WRITE_STOPPING, batch));
  }

  @Override
  public Optional<List<@Nullable Object>> find(List<Object> key) {
    Object row = call(Call.FIND, key);
    return row == null ? Optional.empty() : Optional.of(Codec.cast(row));
  }

  @Override
  public boolean contains(List<Object> key) {
    return Codec.<Boolean>cast(call(Call.CONTAINS, key));
  }

  @Override
  public void truncate() {
    call(Call.TRUNCATE, null);
  }

  @Override
  public long commit(Commit commit) {
    return Codec.<Long>cast(call(Call.COMMIT, commit));
  }

  @Override
  public synchronized long commitAndClose(Commit commit) {
    long version = Codec.<Long>cast(call(Call.COMMIT_AND_CLOSE, commit));
    closed = true;
    link.close();
    return version;
  }

  @Override
  public void alter(Alteration alteration) {
    definition = null;
    call(Call.ALTER, alteration);
  }

  @Override
  public void maintain(Maintenance maintenance) {
    call(Call.MAINTAIN, maintenance);
  }

  /** Returns once the table is free, so that this process can take it again, or drop it. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    try (link) {
      link.send(Call.CLOSE, null);
      link.answer();
    } catch (IOException serverGone) {
      // The writer went with it.
    }
  }

  @CanIgnoreReturnValue
  private synchronized @Nullable Object call(Call call, @Nullable Object argument) {
    if (closed) {
      throw new IllegalStateException("The writer of " + table + " is closed");
    }
    try {
      link.send(call, argument);
      return link.answer();
    } catch (IOException e) {
      link.close();
      throw call.commits()
          ? new TarnException(
              ErrorCode.COMMIT_UNKNOWN,
              e,
              "The server stopped during a commit to %s, which may or may not have happened: look"
                  + " at the table before repeating a statement. An ingest can simply run again",
              table)
          : new TarnException(
              ErrorCode.STORAGE_FAILED,
              e,
              "The server stopped while %s was being written through it, and nothing since the"
                  + " last commit is stored: run the command again",
              table);
    }
  }
}
