package dev.tarn.kudu;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.ClientSettings;
import dev.tarn.core.store.RemoteTables;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.kudu.catalog.Shelf;
import dev.tarn.kudu.catalog.Shelf.Slot;
import dev.tarn.kudu.catalog.TableEntry;
import dev.tarn.kudu.client.Clusters;
import dev.tarn.kudu.client.KuduConnection;
import dev.tarn.kudu.read.KuduSnapshot;
import dev.tarn.kudu.write.WriterFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kudu.client.KuduTable;

/**
 * A cluster's tables as ingest finds them, by their Kudu names. The catalog keeps only the sources'
 * positions, under Kudu's id, so a table that is created again is filled again.
 */
final class ClusterTargets implements RemoteTables {
  private final Shelf targets;
  private final Shelf listed;
  private final Clusters clusters;
  private final ClientSettings client;
  private final WriterFiles files;

  ClusterTargets(
      Shelf targets, Shelf listed, Clusters clusters, ClientSettings client, WriterFiles files) {
    this.targets = targets;
    this.listed = listed;
    this.clusters = clusters;
    this.client = client;
    this.files = files;
  }

  @Override
  public Optional<Table> table(String name) {
    KuduConnection connection = clusters.connect(Map.of(), client);
    return connection
        .find(name)
        .map(table -> new ClusterTable(slot(connection, table), clusters, client, files));
  }

  @Override
  public List<Map<String, String>> states() {
    KuduConnection connection = clusters.connect(Map.of(), client);
    return Stream.concat(
            targets.all().stream(),
            listed.all().stream().filter(slot -> slot.known().isExclusive()))
        .map(Slot::known)
        .filter(entry -> !entry.isDerived() && !entry.state().isEmpty())
        .filter(
            entry ->
                connection
                    .find(entry.kuduName())
                    .filter(table -> table.getTableId().equals(entry.seen().kuduId()))
                    .isPresent())
        .map(TableEntry::state)
        .toList();
  }

  /** The connection is the warehouse's, and closes with it. */
  @Override
  public void close() {}

  private Slot slot(KuduConnection connection, KuduTable table) {
    // Rows that went past an exclusive table's commits would never be seen, or would be undone.
    for (Slot slot : listed.all()) {
      TableEntry entry = slot.known();
      if (entry.isExclusive() && entry.seen().kuduId().equals(table.getTableId())) {
        if (entry.isDerived()) {
          throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "The Kudu table %s holds the analytical view %s: write to its base table instead",
              table.getName(),
              entry.name());
        }
        return slot;
      }
    }
    TableDefinition named =
        new TableDefinition(
            new TableSchema(List.of(), List.of()),
            Partitioning.NONE,
            Storage.KUDU,
            Map.of(KuduProperties.TABLE_NAME, table.getName()));
    String key = table.getTableId();
    if (targets.find(key).isEmpty()) {
      TableEntry draft = Lifecycle.draft(TableName.of(table.getName()), named);
      targets.add(key, Lifecycle.attach(draft, connection, table));
    }
    Slot slot = targets.find(key).orElseThrow();
    // Someone may have renamed or altered it since the last run.
    slot.update(entry -> entry.kuduName().equals(table.getName()) ? entry : entry.with(named));
    KuduSnapshot.take(slot, connection);
    return slot;
  }
}
