package dev.tarn.lake;

import dev.tarn.core.table.TableName;
import dev.tarn.lake.catalog.Catalog;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.Warehouse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one handle for each table: a second would have an index and upkeep of its own. Safe for
 * many threads.
 */
final class TableHandles {
  private final Warehouse warehouse;
  private final Function<TableLoader, LakeTable> newHandle;
  // Every handle that has not been released, also those whose name has passed to another table.
  private final Map<Key, LakeTable> all = new ConcurrentHashMap<>();
  // Only a short cut: a thread that read the catalog a moment ago may put a dropped table here.
  private final Map<TableName, LakeTable> lastByName = new ConcurrentHashMap<>();
  private @Nullable Long checkedAt;

  private record Key(TableName name, String id) {
    static Key of(LakeTable table) {
      return new Key(table.name(), table.id());
    }
  }

  TableHandles(Warehouse warehouse, Function<TableLoader, LakeTable> newHandle) {
    this.warehouse = warehouse;
    this.newHandle = newHandle;
  }

  /** Empty for a table that another engine created in the catalog. */
  Optional<LakeTable> of(TableName name, Catalog.Entry entry) {
    LakeTable last = lastByName.get(name);
    return last != null && entry.belongsTo(last.id())
        ? Optional.of(last)
        : TableFolder.of(warehouse.files(), entry.location()).map(folder -> open(name, folder));
  }

  private synchronized LakeTable open(TableName name, TableFolder folder) {
    LakeTable table =
        all.computeIfAbsent(
            new Key(name, folder.name()),
            key -> newHandle.apply(TableLoader.ofExisting(name, folder, warehouse)));
    lastByName.put(name, table);
    return table;
  }

  /** A handle that no one else finds until it is registered. */
  LakeTable draft(TableLoader loader) {
    return newHandle.apply(loader);
  }

  /** Enters a draft in the catalog, before any other thread can open it from there. */
  synchronized void register(LakeTable table) {
    table.editor().loader().register();
    all.put(Key.of(table), table);
    lastByName.put(table.name(), table);
  }

  void release(LakeTable table) {
    synchronized (this) {
      lastByName.remove(table.name(), table);
      all.remove(Key.of(table), table);
    }
    table.release();
  }

  /** The tables that this process has read or written. */
  List<LakeTable> loaded() {
    return all.values().stream().filter(table -> table.editor().loader().isLoaded()).toList();
  }

  /**
   * Frees the indexes of the tables that other processes have dropped. For one thread at a time.
   */
  void releaseDropped() {
    Catalog catalog = warehouse.catalog();
    Long version = catalog.version();
    if (version.equals(checkedAt)) {
      return;
    }
    for (LakeTable table : all.values()) {
      if (!catalog.holds(table.name(), table.id())) {
        // A writer that another machine's drop has overtaken gets to fail by itself first.
        if (table.editor().loader().isFenced()) {
          version = null;
        } else {
          release(table);
        }
      }
    }
    checkedAt = version;
  }

  /** Checkpoints and releases every table, also after one has failed. */
  void finishAll() {
    RuntimeException failure = null;
    for (LakeTable table : all.values()) {
      try {
        table.finish();
      } catch (RuntimeException e) {
        failure = e;
      }
      table.release();
    }
    if (failure != null) {
      throw failure;
    }
  }
}
