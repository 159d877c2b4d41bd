package dev.tarn.lake.foreign;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.catalog.Catalog;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.io.Workers;
import dev.tarn.lake.state.Warehouse;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tables in the catalog that other engines made. Safe for many threads. */
public final class ForeignTables {
  private static final Logger LOG = LoggerFactory.getLogger(ForeignTables.class);

  private final Warehouse warehouse;
  private final Cache<TableName, ForeignHead> heads =
      Caffeine.newBuilder().softValues().executor(Runnable::run).build();

  public ForeignTables(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /** Fails if the table's metadata cannot be read. */
  public Table open(TableName name, Catalog.Entry entry) {
    return new ForeignTable(this, name, head(name, entry).id());
  }

  /** The tables whose metadata can be read. One that cannot must not break every listing. */
  public List<Table> openAll(Map<TableName, Catalog.Entry> entries) {
    Queue<Table> tables = new ConcurrentLinkedQueue<>();
    Workers.forEach(
        List.copyOf(entries.entrySet()),
        entry -> {
          try {
            tables.add(open(entry.getKey(), entry.getValue()));
          } catch (TarnException e) {
            LOG.debug("Table {} is left out of the list", entry.getKey(), e);
          }
        });
    return List.copyOf(tables);
  }

  /** The latest metadata, unless the name has passed to another table. */
  ForeignHead head(TableName name, String id) {
    return warehouse
        .catalog()
        .table(name)
        .map(entry -> head(name, entry))
        .filter(head -> head.id().equals(id))
        .orElseThrow(
            () -> new TarnException(ErrorCode.TABLE_NOT_FOUND, "Table %s has been dropped", name));
  }

  private ForeignHead head(TableName name, Catalog.Entry entry) {
    ForeignHead head = heads.getIfPresent(name);
    if (head == null || !head.metadata().metadataFileLocation().equals(entry.location())) {
      TableFolder files = TableFolder.anywhere(warehouse.files());
      head = new ForeignHead(name, warehouse, files, entry.read(files));
      heads.put(name, head);
    }
    return head;
  }
}
