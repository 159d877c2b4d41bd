package dev.tarn.kudu;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.kudu.write.KuduWriter;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The writer of a table that comes into being with its first commit. */
final class NewTable implements TableWriter {
  private final KuduWriter rows;
  private final Runnable publish;
  private final Runnable discard;
  private boolean published;
  private boolean closed;

  NewTable(KuduWriter rows, Runnable publish, Runnable discard) {
    this.rows = rows;
    this.publish = publish;
    this.discard = discard;
  }

  @Override
  public TableDefinition definition() {
    return rows.definition();
  }

  @Override
  public List<Rejection> write(ChangeBatch batch, OnRejection onRejection) {
    return rows.write(batch, onRejection);
  }

  @Override
  public Optional<List<@Nullable Object>> find(List<Object> key) {
    return rows.find(key);
  }

  @Override
  public void truncate() {
    rows.truncate();
  }

  @Override
  public long commit(Commit commit) {
    long version = rows.commit(commit);
    if (!published) {
      publish.run();
      published = true;
    }
    return version;
  }

  @Override
  public void alter(Alteration alteration) {
    rows.alter(alteration);
  }

  @Override
  public void maintain(Maintenance maintenance) {
    rows.maintain(maintenance);
  }

  @Override
  public void close() {
    if (published) {
      rows.close();
    } else if (!closed) {
      closed = true;
      rows.abandon();
      discard.run();
    }
  }
}
