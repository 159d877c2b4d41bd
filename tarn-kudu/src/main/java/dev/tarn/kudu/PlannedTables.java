package dev.tarn.kudu;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.ClientSettings;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.TableName;
import dev.tarn.kudu.catalog.Shelf;
import dev.tarn.kudu.catalog.Shelf.Slot;
import dev.tarn.kudu.catalog.TableEntry;
import dev.tarn.kudu.client.Clusters;
import dev.tarn.kudu.write.WriterFiles;
import dev.tarn.kudu.write.WriterLock;
import java.util.function.Consumer;

/** Tables that are in Kudu before the catalog lists them, which their first commit does. */
final class PlannedTables {
  private final Shelf planned;
  private final Shelf listed;
  private final Lifecycle lifecycle;
  private final Clusters clusters;
  private final WriterFiles files;

  PlannedTables(
      Shelf planned, Shelf listed, Lifecycle lifecycle, Clusters clusters, WriterFiles files) {
    this.planned = planned;
    this.listed = listed;
    this.lifecycle = lifecycle;
    this.clusters = clusters;
    this.files = files;
  }

  /**
   * Makes the table in Kudu. Unless its writer commits, which publishes it, it is deleted again.
   */
  TableWriter create(TableEntry plan, Consumer<TableEntry> publish) {
    TableName name = plan.name();
    lifecycle.checkReachable(plan);
    planned.find(name.quoted()).ifPresent(earlier -> discardEarlier(earlier, plan));
    // The plan comes first, so that a table whose creation is killed can be found and deleted.
    Slot slot = planned.add(name.quoted(), plan).orElseThrow(() -> Lifecycle.exists(name));
    try {
      try (WriterLock creating = files.lock(plan)) {
        TableEntry created = lifecycle.create(plan);
        slot.update(unused -> created);
      }
      return new NewTable(
          new ClusterTable(slot, clusters, ClientSettings.DEFAULT, files)
              .writer(ClientSettings.DEFAULT),
          () -> {
            publish.accept(slot.read());
            slot.remove();
          },
          () -> discard(slot));
    } catch (TarnException e) {
      if (e.code() != ErrorCode.STORE_UNAVAILABLE) {
        try (Cleanup unused = () -> discard(slot)) {
          throw e;
        }
      }
      throw e;
    }
  }

  /** Deletes a planned table once its creator has ended, unless that got as far as listing it. */
  private void discard(Slot slot) {
    TableEntry plan = slot.known();
    try (WriterLock lock = files.lock(plan)) {
      if (listed.all().stream().noneMatch(other -> other.known().id().equals(plan.id()))) {
        lifecycle.deleteUnfinished(plan);
        files.delete(plan);
      }
      slot.remove();
    }
  }

  private void discardEarlier(Slot earlier, TableEntry plan) {
    try {
      discard(earlier);
    } catch (TarnException e) {
      // A cluster that is no longer there must not keep the name taken.
      if (e.code() == ErrorCode.TABLE_LOCKED || lifecycle.inSameCluster(earlier.known(), plan)) {
        throw e;
      }
      earlier.remove();
    }
  }

  private interface Cleanup extends AutoCloseable {
    @Override
    void close();
  }
}
