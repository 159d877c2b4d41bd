package dev.tarn.ingest.destination;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.store.RemoteTables;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.record.RecordException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The tables that a run can write to: the warehouse's, or a Kudu cluster's. For one thread. */
public final class Targets {
  private static final String VIEW_QUERY = "tarn.view.query";

  private final Store store;
  private final @Nullable RemoteTables cluster;
  private final Map<TableName, String> clusterNames = new HashMap<>();

  /** With a cluster, the warehouse keeps only the error records. */
  public Targets(Store store, @Nullable RemoteTables cluster) {
    this.store = store;
    this.cluster = cluster;
  }

  /** The committed state of each table that ingest may have written to. */
  public List<Map<String, String>> states() {
    return cluster != null ? cluster.states() : store.tables().stream().map(Table::state).toList();
  }

  /** The table that {@code --table} names, as error records spell it. */
  public String label(String given) {
    return cluster != null ? given : Routing.literal(given).toString();
  }

  Store store() {
    return store;
  }

  /** Empty unless the tables are a cluster's, whose names are any text and keep their case. */
  synchronized Optional<TableName> inCluster(String text) {
    if (cluster == null) {
      return Optional.empty();
    }
    TableName name = TableName.of(text);
    while (!clusterNames.computeIfAbsent(name, unused -> text).equals(text)) {
      name = TableName.of(name.name() + "'");
    }
    return Optional.of(name);
  }

  /** Safe to call from any thread. */
  synchronized String label(TableName name) {
    return clusterNames.getOrDefault(name, name.toString());
  }

  Optional<Table> table(TableName name) {
    return cluster != null ? cluster.table(label(name)) : store.table(name);
  }

  /** Fails with a {@link RecordException} if there is no such table, or it takes no rows. */
  Table find(TableName name) {
    Optional<Table> table = table(name);
    boolean view =
        table.isPresent()
            ? table.get().definition().properties().containsKey(VIEW_QUERY)
            : store.plainViews().stream().anyMatch(plain -> plain.name().equals(name));
    if (view) {
      throw new RecordException(
          ErrorCode.NOT_SUPPORTED,
          "%s is a view, whose rows come from its query: ingest into its base table",
          name);
    }
    return table.orElseThrow(
        () ->
            new RecordException(
                ErrorCode.TABLE_NOT_FOUND,
                "There is no table %s%s",
                label(name),
                cluster != null
                    ? " in the Kudu cluster: check its letter case, and any impala:: before it"
                    : ": create it, or add --create"));
  }
}
