package dev.tarn.kudu.write;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Derivation;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.Vectors;
import dev.tarn.kudu.catalog.Shelf.Slot;
import dev.tarn.kudu.catalog.TableEntry;
import dev.tarn.kudu.client.KuduConnection;
import dev.tarn.kudu.read.Block;
import dev.tarn.kudu.read.KuduSnapshot;
import dev.tarn.kudu.read.TabletScan;
import dev.tarn.kudu.schema.TableProperties;
import dev.tarn.kudu.value.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** The writer of a table in Kudu. It connects when it first needs to. */
public final class KuduWriter implements TableWriter {
  // So long may the client go on believing that a range which someone has added does not exist.
  private static final long TABLET_MEMORY_NANOS = Duration.ofSeconds(1).toNanos();

  private final Slot slot;
  private final WriterFiles files;
  private final Supplier<KuduConnection> connection;
  private final WriterLock lock;
  private @Nullable Link link;
  private long tabletsForgottenAt = System.nanoTime();
  private boolean unreachable;
  private boolean failed;
  private boolean closed;

  /** All that depends on the table as it was when the writer last looked at it. */
  private record Link(
      KuduSnapshot target,
      Sender sender,
      Safeguard.Recovery safeguard,
      Applier applier,
      @Nullable Segments segments) {}

  private KuduWriter(Slot slot, WriterFiles files, Supplier<KuduConnection> connection) {
    this.slot = slot;
    this.files = files;
    this.connection = connection;
    this.lock = files.lock(slot.known());
  }

  /** Takes the table's lock, and first clears up after a writer that never finished. */
  public static KuduWriter open(Slot slot, WriterFiles files, Supplier<KuduConnection> connection) {
    KuduWriter writer = new KuduWriter(slot, files, connection);
    try {
      TableEntry entry = slot.read();
      if (entry.timeline().open() != null || files.hasJournal(entry)) {
        writer.guarded(() -> writer.link());
      }
      return writer;
    } catch (RuntimeException e) {
      writer.close();
      throw e;
    }
  }

  @Override
  public TableDefinition definition() {
    return link().target().entry().definition();
  }

  @Override
  public List<Rejection> write(ChangeBatch batch, OnRejection onRejection) {
    return guarded(
        () -> {
          Link open = link();
          if (!batch.schema().equals(open.target().mapping().schema())) {
            throw new IllegalArgumentException("The batch does not follow the table's definition");
          }
          if (open.segments() != null && open.segments().cover(batch)) {
            // Records the new tablets, so that their loss would be noticed.
            KuduSnapshot.take(slot, open.target().connection());
          }
          if (System.nanoTime() - tabletsForgottenAt > TABLET_MEMORY_NANOS) {
            open.target().connection().tablets(open.target().table());
            tabletsForgottenAt = System.nanoTime();
          }
          return open.applier().apply(batch, onRejection);
        });
  }

  @Override
  public Optional<List<@Nullable Object>> find(List<Object> key) {
    return link().applier().find(Key.of(link().target().mapping().keyColumns(), key));
  }

  /** Deletes row by row: dropping the partitions could not be taken back, and would end history. */
  @Override
  public void truncate() {
    guarded(
        () -> {
          Link open = link();
          TableSchema schema = open.target().mapping().schema();
          try (TabletScan keys = TabletScan.of(open.target().later(), schema.keyColumns())) {
            for (Block block = keys.next(); block != null; block = keys.next()) {
              try (ChangeBatch deletes = deletes(schema, block)) {
                open.applier().apply(deletes, OnRejection.SKIP);
              }
            }
          }
          return open;
        });
  }

  @Override
  public long commit(Commit commit) {
    if (failed) {
      throw new IllegalStateException("A write has failed, so the writer can only be closed");
    }
    Safeguard.Recovery safeguard = link().safeguard();
    if (!safeguard.hasWritten() && commit.state().isEmpty()) {
      return slot.read().timeline().latest();
    }
    return guarded(() -> safeguard.commit(commit));
  }

  @Override
  public void alter(Alteration alteration) {
    requireCommitted();
    if (alteration instanceof Alteration.SetProperties set) {
      Alterer.checkProperties(slot.read(), set.properties());
      if (TableProperties.forKudu(set.properties()).isEmpty()) {
        Alterer.setProperties(slot, set.properties());
        unlink();
        return;
      }
    }
    boolean changed;
    try {
      changed = Alterer.alter(slot, link().target(), alteration);
    } catch (IllegalArgumentException e) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          e,
          "Kudu cannot alter %s so: %s",
          slot.known().name(),
          e.getMessage());
    }
    if (changed) {
      unlink();
      link().safeguard().commit(Commit.of("alter"));
    }
  }

  /** Kudu flushes, compacts and expires by itself. */
  @Override
  public void maintain(Maintenance maintenance) {
    requireCommitted();
    if (maintenance instanceof Maintenance.OptimizeDeletes) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "%s is in Kudu, which has no delete files and compacts by itself",
          slot.known().name());
    }
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    // A cancelled statement must still get to take its rows back.
    boolean interrupted = Thread.interrupted();
    try (lock) {
      try {
        // A cluster that has just timed out would only do so again. The next writer takes over.
        if (link != null && !unreachable) {
          link.safeguard().rollBack();
        }
      } finally {
        unlink();
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Closes without taking anything back, for a table that is about to be deleted. */
  public void abandon() {
    unreachable = true;
    close();
  }

  private Link link() {
    if (closed) {
      throw new IllegalStateException("The writer is closed");
    }
    if (link == null) {
      KuduSnapshot target = KuduSnapshot.take(slot, connection.get());
      Sender sender = new Sender(target);
      TableEntry entry = target.entry();
      Safeguard.Recovery safeguard =
          entry.isExclusive()
              ? new Isolation(slot, lock.holder(), target, sender)
              : new Journaling(slot, files.journal(entry), target, sender);
      Segments segments =
          Derivation.segmentColumn(entry.definition())
              .map(column -> new Segments(target, column))
              .orElse(null);
      safeguard.recover();
      link = new Link(target, sender, safeguard, new Applier(target, sender, safeguard), segments);
    }
    return link;
  }

  private void unlink() {
    Link open = link;
    link = null;
    if (open != null) {
      open.safeguard().release();
      open.sender().close();
    }
  }

  @CanIgnoreReturnValue
  private <T> T guarded(Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException e) {
      failed = true;
      unreachable = e instanceof TarnException known && known.code() == ErrorCode.STORE_UNAVAILABLE;
      if (unreachable
          && link != null
          && link.safeguard().hasWritten()
          && !slot.known().isExclusive()) {
        throw new TarnException(
            ErrorCode.STORE_UNAVAILABLE,
            e,
            "%s. Some of the rows may have been written: run the same again to finish",
            e.getMessage());
      }
      throw e;
    }
  }

  private void requireCommitted() {
    if (link != null && link.safeguard().hasWritten()) {
      throw new IllegalStateException("There are uncommitted writes");
    }
  }

  private static ChangeBatch deletes(TableSchema schema, Block keys) {
    List<FieldVector> vectors = new ArrayList<>();
    for (Column column : schema.columns()) {
      int position = schema.keyColumns().indexOf(column);
      FieldVector vector =
          position < 0
              ? Vectors.create(column.name(), column.type())
              : keys.vectors().get(position);
      vector.setValueCount(keys.rowCount());
      vectors.add(vector);
    }
    return ChangeBatch.of(schema, vectors, Operation.DELETE_IF_PRESENT);
  }
}
